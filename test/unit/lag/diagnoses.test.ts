import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { DIAGNOSIS_CODES, type DiagnosisCode, type Status } from '../../../lib/lag/reading.ts'
import type { LogSample } from '../../../lib/lag/sample.ts'
import { log, type Poll, queue, total, watch } from './drive.ts'

const FAULT = 600
const END = 900

/** Partitions that run at `before` a second each, and from the fault on receive and process as given. */
function changing(before: number, after: [arrive: number, process: number][], more: (t: number) => Partial<LogSample>) {
  return watch().run(0, END, (t) =>
    log(
      t,
      after.map(([arrive, process]) => [
        total([0, before], [FAULT, arrive])(t),
        total([0, before], [FAULT, process])(t),
      ]),
      more(t),
    ),
  )
}

const times = <Item>(count: number, item: Item) => Array<Item>(count).fill(item)
const consumers = (count: number) => () => ({ consumers: count })
const member = (id: string, partitions: number[]) => ({ id, clientId: 'billing', host: '/10.0.0.7', partitions })

interface Row {
  status: Status
  says: RegExp
  poll: () => Poll
}

const ROWS: Record<DiagnosisCode, Row> = {
  healthy: { status: 'healthy', says: /keeping up/, poll: () => changing(10, [[10, 10]], consumers(1)) },
  idle: { status: 'idle', says: /Nothing is arriving/, poll: () => changing(10, [[0, 0]], consumers(1)) },
  'absorbing-spike': {
    status: 'draining',
    says: /clears in 1 min 40 s/,
    poll: () =>
      watch().run(0, 200, (t) => log(t, [[100 * t + (t >= 100 ? 20_000 : 0), total([0, 100], [100, 200])(t)]])),
  },
  'under-capacity': {
    status: 'warning',
    says: /because arrivals rose: 1,200\/s in, 1,000\/s out.*Scale from 2 to 4 consumers/,
    poll: () => changing(50, times(10, [120, 100]), consumers(2)),
  },
  'downstream-bound': {
    status: 'warning',
    says: /from 2 to 6 .*Stop scaling/,
    poll: () => changing(50, times(10, [120, 100]), (t) => ({ consumers: t < 750 ? 2 : 6 })),
  },
  failing: {
    status: 'failing',
    says: /dead-lettering 40%/,
    poll: () => {
      const flow = watch()
      for (let t = 0; t <= 200; t += 10) flow.see(log(t, [[100 * t, 100 * t]], { deadLettered: 40 * t }))
      return flow.polls.at(-1)!
    },
  },
  'stalled-partition': {
    status: 'at-risk',
    says: /Partition 1 has been stuck .* poison pill.*offset 6000.*billing on \/10\.0\.0\.7/,
    poll: () =>
      watch({ slaSeconds: 600 }).run(0, END, (t) =>
        log(
          t,
          [
            [10 * t, 10 * t],
            [10 * t, 10 * Math.min(t, FAULT)],
          ],
          { members: [member('a', [0, 1])] },
        ),
      ),
  },
  stalled: {
    status: 'late',
    says: /connected but/,
    poll: () => changing(10, times(3, [100, 0]), (t) => ({ consumers: 3, atMs: log(t * 1.1, []).atMs })),
  },
  'no-consumers': {
    status: 'at-risk',
    says: /No consumer is connected/,
    poll: () => changing(10, [[10, 0]], (t) => ({ consumers: t > FAULT ? 0 : 1 })),
  },
  'partition-ceiling': {
    status: 'warning',
    says: /5 consumers for 3 partitions: 2 idle.*from 10 ms to 5.8 ms a message, or accept that waiting grows by 10 s a minute.*Grow to 6 partitions/,
    poll: () => changing(50, times(3, [120, 100]), consumers(5)),
  },
  'idle-consumers': {
    status: 'healthy',
    says: /2 of 5 have no partition/,
    poll: () => changing(10, times(3, [10, 10]), consumers(5)),
  },
  'hot-partition': {
    status: 'warning',
    says: /Partition 3 gets 80%/,
    poll: () => changing(10, [...times<[number, number]>(3, [10, 10]), [120, 100]], consumers(4)),
  },
  rebalancing: {
    status: 'warning',
    says: /rebalanced \d+ times in 5 min/,
    poll: () =>
      changing(100, [[100, 85]], (t) => ({ groupState: 'Stable', members: [member(`m-${Math.floor(t / 60)}`, [0])] })),
  },
  'prefetch-full': {
    status: 'at-risk',
    says: /hold 10 messages/,
    poll: () => watch().run(0, 200, (t) => queue(t, 5 * t, 5 * t + 10, 0, { unacked: 10, prefetch: 10 })),
  },
  'redelivery-loop': {
    status: 'at-risk',
    says: /delivered again at 900\/s/,
    poll: () => watch().run(0, 200, (t) => queue(t, 0, 1, 0, { unacked: 1, prefetch: 1, redelivered: 900 * t })),
  },
  'publishers-blocked': {
    status: 'warning',
    says: /Alarm: disk/,
    poll: () => watch().run(0, 60, (t) => queue(t, 0, 50, 50, { alarm: 'disk on rabbit@a' })),
  },
  'open-transaction': {
    status: 'at-risk',
    says: /open transaction has blocked partition 0/,
    poll: () => watch().run(0, 200, (t) => log(t, [[1663, 200, { stable: 200n }]])),
  },
  'possible-marker': {
    status: 'warning',
    says: /possibly a transaction marker/,
    poll: () => watch().run(0, 900, (t) => log(t, [[8, 7]])),
  },
  'offsets-reset': {
    status: 'warning',
    says: /moved back by 400 messages/,
    poll: () => watch().run(0, 100, (t) => log(t, [[10 * t, t < 100 ? 10 * t : 500]])),
  },
  'loss-ahead': {
    status: 'at-risk',
    says: /destroy unprocessed messages in 20 min.*Raise the topic's retention/,
    poll: () => watch({ slaSeconds: null }).run(0, 2400, (t) => log(t, [[10 * t, 0]], { retentionMs: 3_600_000 })),
  },
  'loss-suffered': {
    status: 'failing',
    says: /up to 90 unprocessed/,
    poll: () => watch().see(log(0, [[200, 10, { start: 100n }]])),
  },
  unknown: {
    status: 'unknown',
    says: /Describe on the group/,
    poll: () => watch().see(log(0, [], { problem: 'Lagwise lacks Describe on the group' })),
  },
}

test.each(DIAGNOSIS_CODES)('%s', (code) => {
  const { status, diagnosis } = ROWS[code].poll().reading
  expect({ code: diagnosis.code, status }).toEqual({ code, status: ROWS[code].status })
  expect([diagnosis.summary, ...diagnosis.evidence, diagnosis.nextStep].join(' ')).toMatch(ROWS[code].says)
})

test('a slowdown is told from a rise in arrivals, even with a consumer for each partition', () => {
  const { diagnosis } = changing(100, times(3, [100, 70]), consumers(3)).reading
  expect(diagnosis.summary).toMatch(/because they slowed down: 300\/s in, 210\/s out/)
})

test('consumers that were added and did help are not downstream-bound', () => {
  const done = total([0, 50], [FAULT, 50], [750, 100])
  const sample = (t: number) =>
    log(t, times(10, [total([0, 50], [FAULT, 120])(t), done(t)]), { consumers: t < 750 ? 2 : 4 })
  const flow = watch()
  flow.run(0, 1200, sample)
  expect(flow.polls.map(({ reading }) => reading.diagnosis.code)).not.toContain('downstream-bound')
})

test('every code has its entry in the runbook', () => {
  const runbook = readFileSync(new URL('../../../docs/diagnoses.md', import.meta.url), 'utf8')
  expect([...runbook.matchAll(/^## (.*)$/gm)].map(([, code]) => code).sort()).toEqual(DIAGNOSIS_CODES.toSorted())
})

test('consumers that are just back from a deploy are not stuck on a poison pill', () => {
  const flow = watch()
  const sample = (t: number) => log(t, [[100 * t, 100 * Math.min(t, 200)]], { consumers: t > 200 && t < 290 ? 0 : 1 })
  expect(flow.run(0, 290, sample).reading.diagnosis.code).toBe('stalled')
  expect(flow.run(300, 400, sample).reading.diagnosis.code).toBe('stalled-partition')
})

test('the ceiling of a lone partition is said in the singular', () => {
  const { reading } = watch().run(0, 100, (t) => log(t, [[5000 + 30 * t, 20 * t]]))
  expect(reading.diagnosis.summary).toBe(
    'The only partition can have one consumer, which processes 20/s of the 30/s arriving.',
  )
})
