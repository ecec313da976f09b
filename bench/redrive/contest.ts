import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../../dev/until.ts'
import type { Api } from '../../test/support/lagwise.ts'
import { quantile } from '../report.ts'

/** One way to move a full DLQ to its target. `move` gives the milliseconds that count, by step. */
export interface Mover {
  name: string
  /** A slow mover is given this fraction of the messages. */
  share?: number
  move(dlq: string, target: string, count: number): Promise<Record<string, number>>
}

export interface Contest {
  source: object
  /** Makes a target, and a DLQ that holds `count` of its messages. */
  fill(count: number): Promise<{ dlq: string; target: string }>
  /** Checks that the target got `count`, and removes both. */
  clear(dlq: string, target: string, count: number): Promise<void>
  rivals: Mover[]
  close(): Promise<void>
}

/** 1 KB of JSON, half of it random, so that neither a broker nor the store gains much by compressing it. */
export function orderBody(n: number): Buffer {
  const head = `{"orderId":"ord-${n}-","customer":{"id":${n % 9973},"country":"NL"},"signature":"${randomBytes(384).toString('base64')}"`
  return Buffer.from(`${`${head},"note":"`.padEnd(1022, 'Leave it with the neighbours. ')}"}`)
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now()
  await work()
  return performance.now() - startedMs
}

export async function finished(api: Api, id: string, count: number): Promise<void> {
  for (; ; await sleep(25)) {
    const { state, reason, counts } = await api('GET /jobs/{id}', { id })
    if (state === 'queued' || state === 'running') continue
    return assert.deepEqual([state, counts.succeeded, counts.failed], ['done', count, 0], reason ?? undefined)
  }
}

export async function dlqNamed(api: Api, name: string): Promise<string> {
  return until(async () => (await api('GET /dlqs', { q: name })).items[0]?.id)
}

/** Through the API, with every default left on and an outcome stored for each message. */
function lagwiseMover(api: Api): Mover {
  return {
    name: 'Lagwise',
    async move(dlq, _target, count) {
      const id = await dlqNamed(api, dlq)
      let jobId = ''
      const scan = await timed(async () =>
        finished(api, (await api('POST /dlqs/{id}/scans', { id, allowRotation: true })).id, count),
      )
      const preview = await timed(async () => {
        jobId = (await api('POST /dlqs/{id}/redrives', { id, select: { all: true }, allowRotation: true })).id
      })
      const move = await timed(async () => finished(api, (await api('POST /jobs/{id}/start', { id: jobId })).id, count))
      return { move, scan, preview }
    },
  }
}

const WARM_UP_SHARE = 0.2

function whole(value: number): string {
  return Math.round(value).toLocaleString('en')
}

/** The movers take turns, so that they share whatever the machine is doing. The first round is smaller, and only warms up. */
export async function race(contest: Contest, api: Api, count: number, rounds: number): Promise<void> {
  const movers = [lagwiseMover(api), ...contest.rivals]
  const rates = new Map<string, number[]>()
  for (let round = 0; round <= rounds; round++) {
    for (const { name, share = 1, move } of movers) {
      const size = Math.ceil(count * share * (round > 0 ? 1 : WARM_UP_SHARE))
      const { dlq, target } = await contest.fill(size)
      const steps = await move(dlq, target, size)
      await contest.clear(dlq, target, size)
      console.error(
        `${round > 0 ? `Round ${round}` : 'Warm-up'}: ${name}, ${whole(size)} in ${whole(steps.move ?? 0)} ms`,
      )
      for (const [step, ms] of round > 0 ? Object.entries(steps) : []) {
        const label = step === 'move' ? name : `${name}: ${step} beforehand`
        rates.set(label, [...(rates.get(label) ?? []), (size / ms) * 1000])
      }
    }
  }
  console.log(`\n| ${whole(count)} messages of 1 KB | Median per second | Range |\n|---|---|---|`)
  for (const [label, its] of rates) {
    console.log(
      `| ${label} | ${whole(quantile(its, 0.5))} | ${whole(Math.min(...its))} to ${whole(Math.max(...its))} |`,
    )
  }
}
