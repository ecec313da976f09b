// Times the engine and the store on a made-up busy cluster, at one size and at a tenth of it, and works out where the
// store's size levels off. Usage: node bench/scale-store.ts [--flows 10000] [--polls 150]
import { statSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { BUCKET_MS, DAY_MS, encodeDay } from '../lib/history/days.ts'
import { CHARTED, decodePoints, type Point } from '../lib/history/points.ts'
import { insertRows } from '../lib/store/database/bulk.ts'
import { query } from '../lib/store/database/direct.ts'
import { sqliteFile } from '../lib/store/database/open.ts'
import { DETAIL_MS, HISTORY_DAYS } from '../lib/store/history.ts'
import type { Store } from '../lib/store/store.ts'
import { withLease } from '../lib/worker/loop.ts'
import { SourcePoller } from '../lib/worker/poll-source.ts'
import { startInProcess } from '../test/support/lagwise.ts'
import { createFleet, POLL_MS } from './fleet.ts'
import { quantile, table } from './report.ts'

const { values } = parseArgs({
  options: { flows: { type: 'string', default: '10000' }, polls: { type: 'string', default: '150' } },
})
const polls = Number(values.polls)
const WARM_UP_POLLS = 10
const POLLS_PER_BUCKET = BUCKET_MS / POLL_MS
const SAMPLED_FLOWS = 200

async function bytesOf(store: Store, name: string): Promise<number> {
  const sql =
    'SELECT sum(pgsize) AS bytes FROM dbstat WHERE name IN (SELECT name FROM sqlite_master WHERE tbl_name = ?)'
  return (await query<{ bytes: number }>(store.db, sql, [name]))[0]?.bytes ?? 0
}

/** Stores a day for some flows, each five minutes drawn from the flow's own polls, under a daily cycle and noise. */
async function bytesPerFlowDay(store: Store): Promise<number> {
  const flows = await store.db.historyChunk.findMany({
    distinct: ['flowId'],
    select: { flowId: true },
    take: SAMPLED_FLOWS,
  })
  for (const { flowId } of flows) {
    const own = (await store.db.historyChunk.findMany({ where: { flowId } })).flatMap(({ points }) =>
      decodePoints(points),
    )
    const day = Array.from({ length: DAY_MS / BUCKET_MS }, (_, bucket) => {
      const load = (1 + 0.7 * Math.sin((2 * Math.PI * bucket * BUCKET_MS) / DAY_MS)) * (0.85 + 0.3 * Math.random())
      const from = Math.floor(Math.random() * (own.length - POLLS_PER_BUCKET))
      return own.slice(from, from + POLLS_PER_BUCKET).map((point): Point => {
        const scaled = CHARTED.map(([name]) => [name, point[name]?.map((value) => value * load) ?? null])
        return { ...Object.fromEntries(scaled), atMs: bucket * BUCKET_MS }
      })
    }).flat()
    await store.write((tx) => insertRows(tx, 'HistoryDay', [{ flowId, day: 0, buckets: encodeDay(0, day) }]))
  }
  return (await bytesOf(store, 'HistoryDay')) / flows.length
}

async function measure(flowCount: number): Promise<(string | number)[]> {
  const sources = [{ name: 'fleet', kafka: { brokers: ['127.0.0.1:1'] } }]
  const rules = [{ name: 'all', match: { source: '*' }, sla: '5m' }]
  const lagwise = await startInProcess({ config: { pollInterval: '10s', sources, rules }, worker: false })
  const { store, log } = lagwise
  const fleet = createFleet(flowCount)
  const tookMs: number[] = []
  await withLease({ store, log, signal: new AbortController().signal }, 'poll:fleet', async (worker) => {
    let next = fleet(0)
    const poller = await SourcePoller.resume(worker, 'fleet', { poll: async () => next })
    const firstMs = Date.now() - polls * POLL_MS
    for (let poll = 0; poll < polls; poll++) {
      const atMs = firstMs + poll * POLL_MS
      next = fleet(atMs)
      const startedMs = performance.now()
      await poller.poll(() => atMs)
      if (poll >= WARM_UP_POLLS) tookMs.push(performance.now() - startedMs)
    }
  })

  const sql = `SELECT sum(("toMs" - "fromMs") / ${POLL_MS} + 1) AS stored FROM "HistoryChunk"`
  const stored = (await query<{ stored: number }>(store.db, sql, []))[0]?.stored ?? Number.NaN
  const chunkBytes = await bytesOf(store, 'HistoryChunk')
  const restBytes = statSync(sqliteFile(lagwise.dataDir)).size - chunkBytes
  // Chunks are folded by the hour, so up to an hour more than a day of them is held.
  const detailBytes = ((chunkBytes / stored) * flowCount * (DETAIL_MS + 3_600_000)) / POLL_MS
  const dayBytes = (await bytesPerFlowDay(store)) * flowCount * HISTORY_DAYS
  await lagwise.stop()
  const gigabytes = [detailBytes, dayBytes, detailBytes + dayBytes + restBytes].map((bytes) => (bytes / 1e9).toFixed(2))
  return [flowCount, quantile(tookMs, 0.5), quantile(tookMs, 0.95), ...gigabytes]
}

const rows = [await measure(Number(values.flows) / 10), await measure(Number(values.flows))]
console.log(table(['Flows', 'Median ms a poll', 'p95 ms', '24 hours, GB', '90 days, GB', 'Store, GB'], rows))
