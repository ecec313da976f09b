import { z } from 'zod'
import { MARGIN_MS } from '../../history/keeping.ts'
import { CHANGE_KINDS, ChangeFinder } from '../../lag/changes.ts'
import { DETAIL_MS, streamSamples, stretchOf } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import { defineService, time, timeOf } from '../service.ts'
import { resolveSpan, span } from '../span.ts'
import { requireFlow } from './present.ts'

/** Bounds the decoding done for one request: a day of 10-second polls on 12 partitions, or 17 minutes on 1,000. */
export const MOST_PARTITION_SAMPLES = 104_000
const MOST_CHANGES = 100

export const listFlowChanges = defineService({
  summary: "When a flow's consumers were scaled, its group rebalanced or its offsets moved back",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string(), ...span('now-1h') }),
  output: z.object({
    since: time.nullable().describe('Set when changes before this may be missing'),
    changes: z.array(z.object({ at: time, kind: z.enum(CHANGE_KINDS), summary: z.string() })),
  }),
  async run(context, input) {
    const { snapshot, flow } = await requireFlow(context, input.id)
    const { fromMs, toMs } = resolveSpan(input, context.nowMs)
    const { pollIntervalMs } = await readSettings(context.store.db)
    const polls = MOST_PARTITION_SAMPLES / (snapshot.detail(flow).reading.partitions.length || 1)
    const affordableMs = Math.max(fromMs, Math.floor(toMs - polls * pollIntervalMs))
    const finder = new ChangeFinder(MARGIN_MS)
    for await (const samples of streamSamples(context.store.db, stretchOf(snapshot, flow, affordableMs, toMs))) {
      for (const sample of samples) finder.add(sample)
    }
    // Before the last day, there are samples only around incidents.
    const unbrokenMs = Math.min(context.nowMs - DETAIL_MS, (finder.run?.fromMs ?? toMs) - pollIntervalMs)
    const found = finder.changes
    const sinceMs = found.at(-MOST_CHANGES - 1)?.atMs ?? Math.max(affordableMs, unbrokenMs)
    return {
      since: sinceMs > fromMs ? timeOf(sinceMs) : null,
      changes: found.slice(-MOST_CHANGES).map(({ atMs, ...change }) => ({ at: timeOf(atMs), ...change })),
    }
  },
})
