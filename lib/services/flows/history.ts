import { z } from 'zod'
import { markGaps, summarise } from '../../history/points.ts'
import { pointsIn, type Stretch, stretchOf } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import type { Db } from '../../store/store.ts'
import { defineService, timeOf } from '../service.ts'
import { resolveSpan, span } from '../span.ts'
import { requireFlow } from './present.ts'
import { type HistoryView, historyView } from './view.ts'

export const pointsWanted = z.coerce
  .number<number | string>()
  .int()
  .min(10)
  .max(5000)
  .default(400)
  .describe('About how many are wanted')

export const getFlowHistory = defineService({
  summary:
    "A flow's figures over time: every poll for 24 hours and around incidents, and five-minute extremes for 90 days",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string(), ...span('now-1h'), points: pointsWanted }),
  output: historyView,
  async run(context, input) {
    const { snapshot, flow } = await requireFlow(context, input.id)
    const { fromMs, toMs } = resolveSpan(input, context.nowMs)
    return presentHistory(context.store.db, stretchOf(snapshot, flow, fromMs, toMs), input.points)
  },
})

export async function presentHistory(db: Db, stretch: Stretch, wanted: number): Promise<HistoryView> {
  const { fromMs, toMs } = stretch
  const { pollIntervalMs } = await readSettings(db)
  const stepMs = Math.max(pollIntervalMs, Math.ceil((toMs - fromMs) / wanted / 1000) * 1000)
  const stored = await pointsIn(db, stretch, stepMs)
  const points = markGaps(stored.length > wanted ? summarise(stored, stepMs) : stored, stepMs)
  return {
    from: timeOf(fromMs),
    to: timeOf(toMs),
    stepSeconds: stepMs / 1000,
    points: points.map(({ atMs, spanMs: _, ...figures }) => ({ at: timeOf(atMs), ...figures })),
  }
}
