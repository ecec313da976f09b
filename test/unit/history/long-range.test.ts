import { expect, test } from 'vitest'
import { BUCKET_MS, DAY_MS, encodeDay } from '../../../lib/history/days.ts'
import { emptyPoint, type Point } from '../../../lib/history/points.ts'
import { Recorder } from '../../../lib/history/recorder.ts'
import { flowId } from '../../../lib/ids.ts'
import { createMemory, read } from '../../../lib/lag/engine.ts'
import { insertRows } from '../../../lib/store/database/bulk.ts'
import { type FlowChunk, writeChunks } from '../../../lib/store/history.ts'
import { logFlow, scriptedPolls } from '../../support/polling.ts'

test('a chart of 30 days keeps a five-minute spike, and has a gap only where days are missing', async () => {
  const lagwise = await scriptedPolls()
  const nowMs = Date.now()
  await lagwise.poll(nowMs, { flows: [logFlow('billing', nowMs, 100, 100)] })
  const id = flowId('events', { group: 'billing', topic: 'orders' })
  const today = Math.floor(nowMs / DAY_MS)
  const spikeMs = (today - 20) * DAY_MS
  const days = Array.from({ length: 30 }, (_, back) => today - 2 - back).filter((day) => day !== today - 10)
  const rows = days.map((day) => {
    const points = Array.from({ length: DAY_MS / BUCKET_MS }, (_, bucket): Point => {
      const atMs = day * DAY_MS + bucket * BUCKET_MS
      return { ...emptyPoint(atMs), backlog: [7, atMs === spikeMs ? 1023 : 7] }
    })
    return { flowId: id, day, buckets: encodeDay(day, points) }
  })
  await lagwise.store.write((tx) => insertRows(tx, 'HistoryDay', rows))

  const span = { from: String((today - 31) * DAY_MS), to: String((today - 1) * DAY_MS) }
  const { points, stepSeconds } = await lagwise.api('GET /flows/{id}/history', { id, ...span, points: 397 })
  const stepsTo = (atMs: number) => (point: { at: string }) =>
    Math.abs(Date.parse(point.at) - atMs) / 1000 / stepSeconds
  const spikes = points.filter(({ backlog }) => backlog?.[1] === 1023)
  const gaps = points.filter(({ backlog }) => backlog === null)
  expect(points.length).toBeGreaterThan(375)
  expect(points.length).toBeLessThanOrEqual(397)
  expect(spikes.map(stepsTo(spikeMs)).map((steps) => steps <= 1)).toEqual([true])
  expect(gaps.map(stepsTo((today - 10) * DAY_MS)).map((steps) => steps <= 1)).toEqual([true])
})

test('a chart of a day of polls keeps a spike of one poll, and a gap of an hour', async () => {
  const lagwise = await scriptedPolls()
  const nowMs = Date.now()
  await lagwise.poll(nowMs, { flows: [logFlow('billing', nowMs, 100, 100)] })
  const id = flowId('events', { group: 'billing', topic: 'orders' })
  const [spike, hole] = [1234, 5000]
  const timeOf = (poll: number) => nowMs - DAY_MS + poll * 10_000
  const [memory, recorder, chunks] = [createMemory(), new Recorder(0), [] as FlowChunk[]]
  for (let poll = 0; poll < 8600; poll++) {
    if (poll >= hole && poll < hole + 360) continue
    const { sample } = logFlow('billing', timeOf(poll), 100 * poll + 100, 100 * poll + (poll === spike ? 1 : 93))
    const closed = recorder.record(sample, read(memory, id, sample, { slaSeconds: null }))
    if (closed) chunks.push({ flowId: id, ...closed })
  }
  await lagwise.store.write((tx) => writeChunks(tx, chunks))

  const span = { from: String(timeOf(0)), to: String(timeOf(8500)) }
  const { points, stepSeconds } = await lagwise.api('GET /flows/{id}/history', { id, ...span, points: 100 })
  const near = (poll: number) => (point: { at: string }) =>
    Math.abs(Date.parse(point.at) - timeOf(poll)) <= stepSeconds * 1000
  expect(points.length).toBeGreaterThan(90)
  expect(points.filter(({ backlog }) => backlog?.[1] === 99).map(near(spike))).toEqual([true])
  expect(points.filter(({ backlog }) => backlog === null).map(near(hole))).toEqual([true])
})
