// Times one poll of a large RabbitMQ by the built Lagwise against one plain GET /api/queues, in turns, on a broker of
// its own. Usage: npm run build && node bench/rabbitmq-poll.ts [--queues 3000] [--busy 300] [--rounds 12]

import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { connect } from 'amqplib'
import { z } from 'zod'
import { startRabbitmq } from '../dev/brokers/rabbitmq.ts'
import { until } from '../dev/until.ts'
import { startLagwise } from '../test/support/lagwise.ts'

/** The broker caches a list for five times as long as it took. At this pace neither side is served from that cache. */
const INTERVAL_MS = 10_000
const WARM_UP_ROUNDS = 2
const BACKLOG = 5

const count = (fallback: number): z.ZodType<number> => z.coerce.number().int().min(0).default(fallback)
const options = { queues: { type: 'string' }, busy: { type: 'string' }, rounds: { type: 'string' } } as const
const { queues, busy, rounds } = z
  .object({ queues: count(3000), busy: count(300), rounds: count(12) })
  .parse(parseArgs({ options }).values)

const broker = await startRabbitmq()
const { managementUrl, amqpUrl, username, password } = broker
const connection = await connect(amqpUrl, { noDelay: true })
const channel = await connection.createConfirmChannel()
const body = Buffer.alloc(100)

// Every queue has been used, so it has counters. The busy ones keep up with a steady trickle; the rest hold a backlog.
const names = Array.from({ length: queues }, (_, index) => `shop.queue-${index}`)
for (const [index, name] of names.entries()) {
  await channel.assertQueue(name)
  for (let sent = 0; sent < BACKLOG; sent++) channel.sendToQueue(name, body)
  if (index < busy) await channel.consume(name, () => {}, { noAck: true })
}
await channel.waitForConfirms()
const trickle = setInterval(() => {
  for (const name of names.slice(0, busy)) channel.sendToQueue(name, body)
}, 3000)

const lagwise = await startLagwise({
  config: {
    pollInterval: `${INTERVAL_MS}ms`,
    sources: [{ name: 'bench', rabbitmq: { managementUrl, amqpUrl, username, password } }],
  },
})

async function timePlainList(): Promise<number> {
  const startedMs = performance.now()
  const reply = await fetch(`${managementUrl}/api/queues`, {
    headers: { authorization: `Basic ${btoa(`${username}:${password}`)}`, 'accept-encoding': 'identity' },
  })
  const text = await reply.text()
  const durationMs = performance.now() - startedMs
  assert.equal(JSON.parse(text).length, queues)
  return durationMs
}

function pollAfter(sinceMs: number): Promise<{ atMs: number; durationMs: number; requests: number }> {
  return until(async () => {
    const poll = (await lagwise.api('GET /sources', {})).items[0]?.lastPoll
    const atMs = Date.parse(poll?.at ?? '')
    return poll?.durationMs && atMs > sinceMs ? { atMs, durationMs: poll.durationMs, requests: poll.requests } : false
  })
}

const timings = { 'GET /api/queues': [] as number[], Lagwise: [] as number[] }
let last = await pollAfter(0)
const firstPollMs = last.durationMs
for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
  await sleep(Math.max(0, last.atMs + INTERVAL_MS / 2 - Date.now()))
  const plainMs = await timePlainList()
  // Asking for the result while the poll runs would take a core from it.
  await sleep(Math.max(0, last.atMs + INTERVAL_MS + 1000 - Date.now()))
  last = await pollAfter(last.atMs)
  if (round < 0) continue
  timings['GET /api/queues'].push(plainMs)
  timings.Lagwise.push(last.durationMs)
}

const { items, total } = await lagwise.api('GET /flows', { q: names.at(-1) })
assert.deepEqual([total, items[0]?.backlog], [1, busy < queues ? BACKLOG : 0], 'Lagwise got the backlog wrong')

console.log(`${queues} queues, ${busy} of them busy, ${rounds} rounds\n`)
console.log('| One poll | Median ms | Mean ms | Slowest ms |\n|---|---|---|---|')
for (const [name, all] of Object.entries(timings)) {
  all.sort((a, b) => a - b)
  const figures = [all[all.length >> 1], all.reduce((sum, each) => sum + each, 0) / all.length, all.at(-1)]
  console.log(`| ${name} | ${figures.map((figure) => figure?.toFixed(0)).join(' | ')} |`)
}
console.log(`\nLagwise's last poll sent ${last.requests} requests. Its first took ${firstPollMs.toFixed(0)} ms.`)

clearInterval(trickle)
await Promise.all([lagwise.stop(), connection.close()])
await broker.stop()
