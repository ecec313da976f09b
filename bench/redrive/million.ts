// Times triage of a very deep Kafka DLQ through the built Lagwise's API, and watches its memory.
// Usage: npm run build && node bench/redrive/million.ts [COUNT]
import assert from 'node:assert/strict'
import { z } from 'zod'
import { run } from '../../dev/brokers/processes.ts'
import type { RouteInput } from '../../lib/api/published.ts'
import { startLagwise } from '../../test/support/lagwise.ts'
import { dlqNamed, finished, timed } from './contest.ts'
import { kafkaContest } from './kafka.ts'

const count = z.coerce.number().int().min(10_000).default(1_000_000).parse(process.argv[2])
const contest = await kafkaContest()
const { dlq, target } = await contest.fill(count)
const lagwise = await startLagwise({ config: { sources: [contest.source] } })
const { api } = lagwise
const id = await dlqNamed(api, dlq)

let peakMb = 0
async function sampleMemory(): Promise<void> {
  peakMb = Math.max(peakMb, Number(await run('ps', ['-o', 'rss=', '-p', String(lagwise.pid())])) / 1024)
}
const sampling = setInterval(sampleMemory, 500)

async function report(name: string, work: () => Promise<unknown>, runs = 3): Promise<void> {
  peakMb = 0
  let slowestMs = 0
  for (let done = 0; done < runs; done++) slowestMs = Math.max(slowestMs, await timed(work))
  await sampleMemory()
  console.log(`| ${name} | ${slowestMs.toFixed(0)} | ${peakMb.toFixed(0)} |`)
}

function page(query: Omit<RouteInput<'GET /dlqs/{id}/messages'>, 'id'>): () => Promise<void> {
  return async () => assert.ok((await api('GET /dlqs/{id}/messages', { id, ...query })).items.length > 0)
}

try {
  console.log(`| ${count.toLocaleString('en')} dead letters | Slowest ms | Peak MB |\n|---|---|---|`)
  await report('Scan', async () => finished(api, (await api('POST /dlqs/{id}/scans', { id })).id, count), 1)
  await report('DLQ list', () => api('GET /dlqs', {}))
  await report('Causes', () => api('GET /dlqs/{id}/causes', { id }))
  await report('First page', page({}))
  const rarest = (await api('GET /dlqs/{id}/causes', { id })).items.at(-1)
  await report('Page of the rarest cause', page({ cause: rarest?.id }))
  await report('Search for common text', page({ q: 'neighbours' }))
  await report('Search by JSON field', page({ field: 'customer.id=77' }))
  await report('Search for the last order id', page({ q: `ord-${count - 1}-` }))
  let jobId = ''
  await report(
    'Preview of all',
    async () => {
      jobId = (await api('POST /dlqs/{id}/redrives', { id, select: { all: true } })).id
    },
    1,
  )
  await report(
    'Re-drive of all',
    async () => finished(api, (await api('POST /jobs/{id}/start', { id: jobId })).id, count),
    1,
  )
  await report('Last page of outcomes', () =>
    api('GET /jobs/{id}/outcomes', { id: jobId, cursor: String(count - 100) }),
  )
  await contest.clear(dlq, target, count)
} finally {
  clearInterval(sampling)
  await lagwise.stop()
  await contest.close()
}
