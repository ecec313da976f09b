import { z } from 'zod'
import { BUCKET_MS } from '../../history/days.ts'
import { markGaps, summarise } from '../../history/points.ts'
import { DETAIL_MS, readPoints } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import { defineService, timeOf } from '../service.ts'
import { resolveSpan, span } from '../span.ts'
import { requireFlow } from './present.ts'
import { historyView } from './view.ts'

export const getFlowHistory = defineService({
  summary: "A flow's figures over time: every poll for 24 hours, and five-minute extremes for 90 days",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({
    id: z.string(),
    ...span('now-1h'),
    points: z.coerce
      .number<number | string>()
      .int()
      .min(10)
      .max(5000)
      .default(400)
      .describe('About how many are wanted'),
  }),
  output: historyView,
  async run(context, input) {
    const { snapshot, flow } = await requireFlow(context, input.id)
    const { fromMs, toMs } = resolveSpan(input, context.nowMs)
    const { pollIntervalMs } = await readSettings(context.store.db)
    const stored = await readPoints(context.store.db, snapshot, flow, fromMs, toMs)

    const stepMs = Math.max(pollIntervalMs, Math.ceil((toMs - fromMs) / input.points / 1000) * 1000)
    const usualGapMs = (atMs: number): number => Math.max(stepMs, atMs < context.nowMs - DETAIL_MS ? BUCKET_MS : 0)
    const points = markGaps(stored.length > input.points ? summarise(stored, stepMs) : stored, usualGapMs)
    return {
      from: timeOf(fromMs),
      to: timeOf(toMs),
      stepSeconds: stepMs / 1000,
      points: points.map(({ atMs, ...figures }) => ({ at: timeOf(atMs), ...figures })),
    }
  },
})
