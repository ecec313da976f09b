import { z } from 'zod'
import { CHANGE_KINDS, findChanges } from '../../lag/changes.ts'
import { DETAIL_MS, readSamples } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import { defineService, time, timeOf } from '../service.ts'
import { resolveSpan, span } from '../span.ts'
import { requireFlow } from './present.ts'

/** Bounds the decoding done for one request: a day of 10-second polls on 12 partitions, or 17 minutes on 1,000. */
const MOST_PARTITION_SAMPLES = 104_000
const MOST_CHANGES = 100

export const listFlowChanges = defineService({
  summary: "When a flow's consumers were scaled, its group rebalanced or its offsets moved back",
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string(), ...span('now-1h') }),
  output: z.object({
    since: time.nullable().describe('Set when only the part of the range after this was searched'),
    changes: z.array(z.object({ at: time, kind: z.enum(CHANGE_KINDS), summary: z.string() })),
  }),
  async run(context, input) {
    const { snapshot, flow } = await requireFlow(context, input.id)
    const { fromMs, toMs } = resolveSpan(input, context.nowMs)
    const { pollIntervalMs } = await readSettings(context.store.db)
    const polls = MOST_PARTITION_SAMPLES / (snapshot.detail(flow).reading.partitions.length || 1)
    const searchedMs = Math.max(fromMs, context.nowMs - DETAIL_MS, Math.floor(toMs - polls * pollIntervalMs))
    const found = findChanges(await readSamples(context.store.db, snapshot, flow, searchedMs, toMs))
    const sinceMs = found.at(-MOST_CHANGES - 1)?.atMs ?? searchedMs
    return {
      since: sinceMs > fromMs ? timeOf(sinceMs) : null,
      changes: found.slice(-MOST_CHANGES).map(({ atMs, ...change }) => ({ at: timeOf(atMs), ...change })),
    }
  },
})
