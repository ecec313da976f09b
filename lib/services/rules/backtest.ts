import { setImmediate as breathe } from 'node:timers/promises'
import { z } from 'zod'
import { Backtest, type Span } from '../../alerts/backtest.ts'
import { quietWindowAt } from '../../alerts/mute.ts'
import { policyOf } from '../../alerts/rules.ts'
import { durationSeconds } from '../../config/duration.ts'
import type { Rule } from '../../config/rule.ts'
import { emptyPoint, markGaps, type Point, summarise } from '../../history/points.ts'
import { streamSamples, stretchOf } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import type { CurrentFlow } from '../flows/list.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { resolveSpan, span } from '../span.ts'
import { draft, flowsMatching, identify } from './preview.ts'
import { type BacktestView, backtestView } from './view.ts'

// It runs as a rule is typed. Work is counted in partitions read, with a sample's own share on top.
const WORK = { perCall: 1_000_000, perSample: 10, betweenBreaths: 20_000 }
const POINTS = 300

export const backtestRule = defineService({
  summary: "When a draft rule would have paged over its flows' stored samples, beside the real breaches",
  role: 'viewer',
  honoursLimits: true,
  input: draft.extend({
    ...span('now-24h'),
    flowIds: z.array(z.string()).max(20).optional().describe('Left out, the worst of the flows that it would cover'),
    limit: z.int().min(1).max(20).default(5),
  }),
  output: backtestView,
  async run(context, input) {
    const { fromMs, toMs } = resolveSpan(input, context.nowMs)
    const { pollIntervalMs } = await readSettings(context.store.db)
    const matched = await flowsMatching(context, input)
    const covered = matched.filter(({ coveredBy }) => coveredBy === null)
    const chosen = input.flowIds
      ? matched.filter(({ flow }) => input.flowIds?.includes(flow.id))
      : covered.slice(0, input.limit)
    const flows: BacktestView['flows'] = []
    for (const found of chosen) {
      const cost = WORK.perSample + found.snapshot.detail(found.flow).reading.partitions.length
      const affordableMs = (WORK.perCall / chosen.length / cost) * pollIntervalMs
      const lastMs = Math.min(toMs, found.snapshot.head.lastSeenAtMs ?? toMs)
      const stretch = { fromMs: Math.max(fromMs, lastMs - affordableMs), toMs, cost }
      flows.push(present(found, await replay(context, found, { ...input, notify: [] }, stretch), pollIntervalMs))
    }
    return { slaSeconds: durationSeconds(input.sla), matched: covered.length, flows }
  },
})

async function replay(
  { store, signal }: Context,
  { snapshot, flow }: CurrentFlow,
  rule: Rule,
  { fromMs, toMs, cost }: { fromMs: number; toMs: number; cost: number },
): Promise<Backtest> {
  const policy = { ...policyOf(rule), holdSeconds: flow.tier?.holdSeconds ?? undefined }
  const backtest = new Backtest(policy, (atMs) => quietWindowAt(rule, atMs) !== undefined)
  const perBreath = Math.ceil(WORK.betweenBreaths / cost)
  let stepped = 0
  for await (const samples of streamSamples(store.db, stretchOf(snapshot, flow, fromMs, toMs))) {
    for (const sample of samples) {
      // Other requests get their turn, and the next keystroke calls this one off.
      if (stepped++ % perBreath === 0) await breathe(undefined, { signal })
      backtest.step(sample)
    }
  }
  return backtest
}

function present(
  found: CurrentFlow,
  { pages, breaches, waiting }: Backtest,
  pollIntervalMs: number,
): BacktestView['flows'][number] {
  const [fromMs = null, toMs = null] = [waiting[0]?.atMs, waiting.at(-1)?.atMs]
  const stepMs = Math.max(pollIntervalMs, Math.ceil(((toMs ?? 0) - (fromMs ?? 0)) / POINTS))
  const points = waiting.map(
    ({ atMs, seconds }): Point => ({
      ...emptyPoint(atMs),
      waitingSeconds: seconds === null ? null : [seconds, seconds],
    }),
  )
  const spanOf = (each: Span): { from: string; to: string; open: boolean } => ({
    from: timeOf(each.fromMs),
    to: timeOf(each.toMs),
    open: each.open,
  })
  return {
    ...identify(found),
    from: timeOf(fromMs),
    to: timeOf(toMs),
    pages: pages.map((page) => ({ ...spanOf(page), reason: page.reason, quiet: !page.audible })),
    breaches: breaches.map((breach) => ({ ...spanOf(breach), leadSeconds: breach.leadSeconds })),
    waiting: markGaps(points.length > POINTS ? summarise(points, stepMs) : points, stepMs).map((point) => ({
      at: timeOf(point.atMs),
      seconds: point.waitingSeconds?.[1] ?? null,
    })),
  }
}
