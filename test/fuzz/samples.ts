import assert from 'node:assert/strict'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { stepFlowAlerts } from '../../lib/alerts/flow-alerts.ts'
import { parseDurationSeconds } from '../../lib/config/duration.ts'
import { globMatches } from '../../lib/config/glob.ts'
import { decodeDay, encodeDay } from '../../lib/history/days.ts'
import { decodePoints } from '../../lib/history/points.ts'
import { Recorder } from '../../lib/history/recorder.ts'
import { decodeSamples } from '../../lib/history/samples.ts'
import { createMemory, loadMemory, type Memory, read, saveMemory } from '../../lib/lag/engine.ts'
import { parseLine, RecordingError } from '../../lib/lag/recording.ts'
import { orRefused, target } from './target.ts'

const POLLS = [0, 1, 2, 3, 4, 5, 6, 7]
const head = (poll: number) => ({ time: new Date(poll * 10_000 + 1.8e12).toISOString(), consumers: 2, slaSeconds: 30 })
const LOG = POLLS.map((poll) => ({
  ...head(poll),
  flow: 'billing/orders',
  deadLettered: poll * 9,
  deadLetteredAtMost: poll * 20,
  retentionMs: 100_000,
  limitedBySize: true,
  messagesKept: 2000,
  groupState: 'Stable',
  members: [{ id: 'm', clientId: 'c', host: 'h', partitions: [0, 1] }],
  partitions: [
    { id: 0, start: 5 * poll, end: 1000 + 200 * poll, committed: 100 * poll },
    {
      id: 1,
      end: String(900 + poll),
      committed: 7,
      stable: 800,
      probe: { found: 'record', offset: 7, timestampMs: 1.8e12 - 9000 },
      landmarks: poll === 1 ? { origin: 'timestamps', points: [{ atMs: 1.8e12 - 9000, end: 7 }] } : undefined,
    },
  ],
}))
const QUEUE = POLLS.map((poll) => ({
  ...head(poll),
  flow: 'tasks',
  holdSeconds: 5,
  queue: {
    ...{ ready: 90 * poll, unacked: 10, published: 200 * poll, completed: 100 * poll, delivered: 105 * poll },
    ...{ redelivered: poll, prefetch: 10, messageTtlMs: 60_000, dropHeadLength: 600, headTimestampMs: 1.8e12 },
    backfill: poll === 0 ? [{ atMs: 1.8e12 - 9000, depth: 3, published: 0, completed: 0 }] : undefined,
  },
}))

/** All that a poll does with a sample. Whatever a recording may say, none of it throws or gives a figure that is no number. */
function poll(lines: string[], memory: Memory = createMemory()) {
  const recorder = new Recorder(0)
  for (const line of lines) {
    const recorded = orRefused(() => parseLine(line), RecordingError)
    if (!recorded) continue
    const reading = read(memory, recorded.flow, recorded.sample, { slaSeconds: null, ...recorded.policy })
    for (const [name, figure] of Object.entries(reading.figures)) {
      assert.ok(figure.state !== 'known' || (figure.value >= 0 && figure.value < Infinity), `${name} in ${line}`)
    }
    stepFlowAlerts([], reading, {})
    recorder.record(recorded.sample, reading)
  }
  return { checkpoint: Buffer.from(saveMemory(memory)), ...recorder.open }
}

const asLines = (lines: object[]) => lines.map((line) => JSON.stringify(line))
const STORED = [LOG, QUEUE].map((lines) => poll(asLines(lines)))
const DAY = Math.floor(1.8e12 / 86_400_000)

export const sampleTargets = {
  'replay lines': target(asLines([...LOG, ...QUEUE]), (line) => poll([line])),
  'runs of samples': target<object[]>([LOG, QUEUE], (lines) => loadMemory(poll(asLines(lines)).checkpoint)),
  checkpoints: target(
    STORED.map(({ checkpoint }) => checkpoint),
    (bytes) => {
      const memory = orRefused(() => loadMemory(bytes))
      // One that loads may still be wrong. The poll then starts that flow afresh.
      if (memory) orRefused(() => poll(asLines([...LOG, ...QUEUE]), memory))
    },
  ),
  'stored samples': target(
    STORED.map(({ samples }) => Buffer.from(samples)),
    (bytes) => orRefused(() => decodeSamples(bytes)),
  ),
  'stored points': target(
    STORED.map(({ points }) => Buffer.from(points)),
    (bytes) => orRefused(() => decodePoints(bytes)),
  ),
  'stored days': target([inflateRawSync(encodeDay(DAY, decodePoints(STORED[0]!.points)))], (bytes) =>
    orRefused(() => decodeDay(DAY, deflateRawSync(bytes))),
  ),
  durations: target(['1h30m', '5 min', '0.5s', '10 days 1ms'], (text) => {
    const seconds = parseDurationSeconds(text)
    assert.ok(seconds === null || (seconds >= 0 && seconds < Infinity))
  }),
  globs: target([{ glob: '*a*?-*b', name: 'aaaa-ab' }], ({ glob, name }) => {
    // The longest pattern that the config takes, and the longest name that Kafka does.
    const [pattern, text] = [glob.slice(0, 500), name.slice(0, 32_767)]
    globMatches(pattern, text)
    assert.ok(globMatches(pattern, pattern.replaceAll('*', '')))
  }),
}
