// Times one poll of a large Kafka cluster by the built Lagwise and by its rivals, in turns, on a broker of its own.
// Usage: npm run build && node bench/kafka-poll/main.ts [--groups 1000] [--rounds 20] [--peer METRICS_URL]

import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { startKafka } from '../../dev/brokers/kafka.ts'
import { until } from '../../dev/until.ts'
import { startLagwise } from '../../test/support/lagwise.ts'
import { cpuMs, populate } from './cluster.ts'
import { bareRequests, kafkajsScript, peerScrape } from './rivals.ts'

/** For the JIT compilers on both sides, and for Lagwise to date the backlogs that it found. */
const WARM_UP_ROUNDS = 10

/** The broker's CPU is read this long before each of Lagwise's polls is due. */
const LEAD_MS = 100

const { groups, rounds, peer } = z
  .object({
    groups: z.coerce.number().int().min(2).default(1000),
    rounds: z.coerce.number().int().min(1).default(20),
    peer: z.url().optional(),
  })
  .parse(
    parseArgs({ options: { groups: { type: 'string' }, rounds: { type: 'string' }, peer: { type: 'string' } } }).values,
  )

interface Timing {
  name: string
  wallMs: number
  brokerCpuMs: number
}

const broker = await startKafka({ heapMb: 2048, jvmArgs: [] })
const brokerPid = broker.nodes[0]?.pid()
const layout = await populate(broker.brokers, groups)
const rivals = [
  await bareRequests(layout),
  await kafkajsScript(layout),
  ...(peer ? [await peerScrape(layout, peer)] : []),
]

async function timeRivals(): Promise<Timing[]> {
  const timings: Timing[] = []
  for (const { name, poll } of rivals) {
    const [startedMs, cpuBeforeMs] = [performance.now(), cpuMs(brokerPid)]
    const backlog = await poll()
    timings.push({ name, wallMs: performance.now() - startedMs, brokerCpuMs: cpuMs(brokerPid) - cpuBeforeMs })
    assert.equal(backlog ?? layout.backlog, layout.backlog, `${name} got the backlog wrong`)
  }
  return timings
}

// Lagwise polls on its own clock, so its interval is made long enough for the rivals to take their turns in between.
await timeRivals()
const intervalMs = 1000 * Math.ceil(1.5 + (await timeRivals()).reduce((sum, { wallMs }) => sum + wallMs, 0) / 700)
const lagwise = await startLagwise({
  config: { pollInterval: `${intervalMs}ms`, sources: [{ name: 'bench', kafka: { brokers: broker.brokers } }] },
})

/** The first poll that ends after `sinceMs`. */
async function pollAfter(sinceMs: number): Promise<{ startedMs: number; durationMs: number; requests: number }> {
  return until(async () => {
    const poll = (await lagwise.api('GET /sources', {})).items[0]?.lastPoll
    if (!poll?.durationMs || Date.parse(poll.at) <= sinceMs) return false
    return { startedMs: Date.parse(poll.at) - poll.durationMs, durationMs: poll.durationMs, requests: poll.requests }
  })
}

const timings: Timing[] = []
let last = await pollAfter(0)
const firstPollMs = last.durationMs
for (let round = -WARM_UP_ROUNDS; round < rounds; ) {
  const theirs = await timeRivals()
  const spareMs = last.startedMs + intervalMs - LEAD_MS - Date.now()
  await sleep(Math.max(0, spareMs))
  const [sinceMs, cpuBeforeMs] = [Date.now(), cpuMs(brokerPid)]
  // Asking for the result while the poll runs would take a core from it.
  await sleep(2 * LEAD_MS + Math.min(last.durationMs, 500))
  last = await pollAfter(sinceMs)
  const ours = { name: 'Lagwise', wallMs: last.durationMs, brokerCpuMs: cpuMs(brokerPid) - cpuBeforeMs }
  if (spareMs < 0) console.error('A round overlapped a poll, and is repeated.')
  else if (round++ >= 0) timings.push(...theirs, ours)
}

let [backlog, cursor]: [number, string | null] = [0, null]
do {
  const page: Awaited<ReturnType<typeof lagwise.api<'GET /flows'>>> = await lagwise.api('GET /flows', {
    limit: 1000,
    cursor: cursor ?? undefined,
  })
  backlog += page.items.reduce((sum, flow) => sum + (flow.backlog ?? Number.NaN), 0)
  cursor = page.nextCursor
} while (cursor)
assert.equal(backlog, layout.backlog, 'Lagwise got the backlog wrong')

console.log(`${groups} groups on ${layout.partitions.length} partitions, ${rounds} rounds, total backlog ${backlog}\n`)
console.log('| One poll | Median ms | Slowest ms | Mean broker CPU ms |\n|---|---|---|---|')
for (const [name, its] of Map.groupBy(timings, (timing) => timing.name)) {
  const walls = its.map((timing) => timing.wallMs).sort((a, b) => a - b)
  const cpu = its.reduce((sum, timing) => sum + timing.brokerCpuMs, 0) / its.length
  console.log(`| ${name} | ${walls[walls.length >> 1]?.toFixed(0)} | ${walls.at(-1)?.toFixed(0)} | ${cpu.toFixed(0)} |`)
}
console.log(`\nLagwise's last poll sent ${last.requests} requests. Its first took ${firstPollMs.toFixed(0)} ms.`)

await Promise.all([lagwise.stop(), ...rivals.map((rival) => rival.close())])
await broker.stop()
