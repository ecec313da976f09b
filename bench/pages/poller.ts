// The thread behind server.ts: gives the made-up source a past, then polls it with the real engine and store.

import { setTimeout as sleep } from 'node:timers/promises'
import { parentPort, workerData } from 'node:worker_threads'
import { policyOf } from '../../lib/alerts/rules.ts'
import { BrokerError, type Observation } from '../../lib/brokers/broker.ts'
import { BUCKET_MS, DAY_MS, encodeDay } from '../../lib/history/days.ts'
import type { Point, Range } from '../../lib/history/points.ts'
import { Recorder } from '../../lib/history/recorder.ts'
import { flowId } from '../../lib/ids.ts'
import { createMemory, read } from '../../lib/lag/engine.ts'
import { createLog } from '../../lib/log.ts'
import { insertRows } from '../../lib/store/database/bulk.ts'
import { writeChunks } from '../../lib/store/history.ts'
import { acquireLease, extendLease } from '../../lib/store/leases.ts'
import { pollLeaseName } from '../../lib/store/snapshots.ts'
import { SourcePoller } from '../../lib/worker/poll-source.ts'
import { tempStore } from '../../test/support/lagwise.ts'
import { createFleet, POLL_MS } from '../fleet.ts'
import { CAST, createCast } from './cast.ts'
import type { PollerData, Sight } from './server.ts'

const WARM_UP_POLLS = 30
/** Outlasts a slow poll, and is not so far ahead that another worker would take it for a clock set back. */
const LEASE_MS = 44_000
const FLOWS_PER_WRITE = 100
const DOWN = new BrokerError({
  code: 'refused',
  message: 'The broker refused the connection.',
  fix: 'Check that it is running, and that its address is right.',
})

const { source, dataDir, flows, days } = workerData as PollerData
const store = await tempStore(dataDir)
const firstMs = Date.now() - WARM_UP_POLLS * POLL_MS
const roles = Object.keys(CAST) as (keyof typeof CAST)[]
const cast = createCast(firstMs + 5 * POLL_MS)
const fleet = createFleet(flows - roles.length)

function observe(atMs: number): Observation {
  const seen = fleet(atMs)
  return { ...seen, flows: [...seen.flows, ...roles.map((role) => cast(role, atMs))] }
}

function madeUpDay(): Uint8Array {
  const points = Array.from({ length: DAY_MS / BUCKET_MS }, (_, bucket): Point => {
    const load = 1 + 0.6 * Math.cos((2 * Math.PI * bucket * BUCKET_MS) / DAY_MS)
    const around = (value: number): Range => [value * (1 - 0.2 * Math.random()), value * (1 + 0.2 * Math.random())]
    return {
      atMs: bucket * BUCKET_MS,
      waitingSeconds: around(Math.random() < 0.001 ? 70 : 7),
      backlog: around(2000 * load),
      arrivalsPerSecond: around(480 * load),
      drainPerSecond: around(480 * load),
    }
  })
  return encodeDay(0, points)
}

/** Every flow gets every day that has been folded. */
async function storeDays(ids: string[]): Promise<void> {
  const shapes = Array.from({ length: 13 }, madeUpDay)
  const lastDay = Math.floor(firstMs / DAY_MS) - 2
  for (let from = 0; from < ids.length; from += FLOWS_PER_WRITE) {
    const rows = ids.slice(from, from + FLOWS_PER_WRITE).flatMap((id) =>
      Array.from({ length: days - 1 }, (_, back) => ({
        flowId: id,
        day: lastDay - back,
        buckets: shapes[back % shapes.length] ?? null,
      })),
    )
    await store.write((tx) => insertRows(tx, 'HistoryDay', rows))
  }
}

/** Only the flows whose pages are opened get every poll: a day of them for all would take an hour to make. */
async function storePolls(role: keyof typeof CAST, fromMs: number): Promise<void> {
  const [id, memory, recorder] = [flowId(source, CAST[role]), createMemory(), new Recorder(0)]
  const chunks = []
  for (let atMs = fromMs; atMs < firstMs; atMs += POLL_MS) {
    const { sample } = cast(role, atMs)
    chunks.push(recorder.record(sample, read(memory, id, sample, policyOf(null))))
  }
  const rows = [...chunks, recorder.open].flatMap((chunk) => (chunk ? { flowId: id, ...chunk } : []))
  await store.write((tx) => writeChunks(tx, rows))
}

if (days > 0) {
  await storeDays(
    observe(firstMs - POLL_MS)
      .flows.map(({ address }) => flowId(source, address))
      .sort(),
  )
  await storePolls('daily', (Math.floor(firstMs / DAY_MS) - 1) * DAY_MS)
  await storePolls('wide', firstMs - 3_600_000)
}

const lease = await store.write((tx) =>
  acquireLease(tx, { name: pollLeaseName(source), holder: 'bench', nowMs: 0, expiresAtMs: Date.now() + LEASE_MS }),
)
if (!lease) throw new Error(`Another worker is polling ${source}`)

let sight = 'up' as Sight
parentPort?.on('message', (next: Sight) => {
  sight = next
})
let next: Observation
const worker = { store, lease, log: createLog('fleet'), signal: new AbortController().signal }
const poller = await SourcePoller.resume(worker, source, {
  poll: async () => (sight === 'down' ? Promise.reject(DOWN) : next),
})
for (let atMs = firstMs; ; atMs += POLL_MS) {
  await sleep(Math.max(0, atMs - Date.now()))
  await store.write((tx) => extendLease(tx, lease, Date.now() + LEASE_MS))
  next = observe(atMs)
  const overtaken = Date.now() > atMs + POLL_MS
  if (overtaken && atMs > firstMs + WARM_UP_POLLS * POLL_MS) continue
  const startedMs = performance.now()
  await poller.poll(() => atMs)
  if (!overtaken) parentPort?.postMessage(performance.now() - startedMs)
}
