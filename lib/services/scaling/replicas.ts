import { z } from 'zod'
import { UserError } from '../../errors.ts'
import {
  adviseFlow,
  adviseGroup,
  lookBackSeconds,
  type Moment,
  replicasFor,
  type ScalingAdvice,
} from '../../lag/scaling.ts'
import { pointsIn, readSamples, stretchOf } from '../../store/history.ts'
import { readSettings } from '../../store/settings.ts'
import type { FlowEntry, SnapshotHead } from '../../store/snapshot.ts'
import type { Snapshot } from '../../store/snapshots.ts'
import { currentReading, type FoundFlow, requireFlow } from '../flows/present.ts'
import { type Context, defineService } from '../service.ts'
import { blindTest } from '../sources/sight.ts'

const consumersPerReplica = z.coerce
  .number<number | string>()
  .int()
  .min(1)
  .max(10_000)
  .default(1)
  .describe('How many consumers the broker counts for one replica')

// Flat, with fixed keys, for KEDA's `valueLocation`.
const output = z.object({
  desiredReplicas: z.number().describe('One or more. Where it is not known, the answer is 503'),
  desiredConsumers: z.number(),
  consumers: z.number().describe('Connected now'),
  reason: z.string(),
})

export const getFlowReplicas = defineService({
  summary: "The replicas that a flow needs, for KEDA's metrics-api scaler",
  role: 'viewer',
  honoursLimits: true,
  input: z.strictObject({ id: z.string(), consumersPerReplica }),
  output,
  run: async (context, input) =>
    present(await advise(context, await requireFlow(context, input.id)), input.consumersPerReplica),
})

export const getGroupReplicas = defineService({
  summary: "The replicas that a Kafka group needs over all its topics, for KEDA's metrics-api scaler",
  role: 'viewer',
  honoursLimits: true,
  input: z.strictObject({ source: z.string(), group: z.string(), consumersPerReplica }),
  output,
  async run(context, input) {
    const snapshot = await context.snapshots.of(input.source)
    if (snapshot) await requireSight(context, snapshot.head)
    const all = snapshot ? flowsOfGroup(snapshot, input.group) : []
    if (!snapshot || all.length === 0) throw new UserError('not-found', 'That source has no such group.')
    // The topics that are out of sight may be the ones that need the consumers.
    if (snapshot.whole && flowsOfGroup(snapshot.whole, input.group).length > all.length)
      throw context.scope.refusal("all of that group's topics")
    // A retry tier is slow on purpose, so it speaks for a group only where the group reads nothing else.
    const main = all.filter(({ flow }) => !flow.tier)
    const flows = []
    for (const { flow, topic } of main.length > 0 ? main : all)
      flows.push({ topic, advice: await advise(context, { snapshot, flow }) })
    return present(adviseGroup(flows), input.consumersPerReplica)
  },
})

function flowsOfGroup({ head }: Snapshot, group: string): { flow: FlowEntry; topic: string }[] {
  return head.flows.flatMap((flow) =>
    'group' in flow.address && flow.address.group === group && !flow.retired ? { flow, topic: flow.address.topic } : [],
  )
}

async function advise(context: Context, found: FoundFlow): Promise<ScalingAdvice> {
  const { db } = context.store
  const { snapshot, flow } = found
  await requireSight(context, snapshot.head)
  const reading = currentReading(found, null)
  const { pollIntervalMs } = await readSettings(db)
  const span = [reading.atMs - lookBackSeconds(pollIntervalMs / 1000) * 1000, reading.atMs] as const
  const stretch = stretchOf(snapshot, flow, ...span)
  const points = new Map((await pointsIn(db, stretch)).map((point) => [point.atMs, point]))
  const recent = (await readSamples(db, stretch)).map(({ atMs, consumers }): Moment => {
    const point = points.get(atMs)
    return {
      atMs,
      consumers,
      arrivalsPerSecond: point?.arrivalsPerSecond?.[1] ?? null,
      backlog: point?.backlog?.[1] ?? null,
    }
  })
  return adviseFlow(reading, recent)
}

async function requireSight(context: Context, head: SnapshotHead): Promise<void> {
  const blind = (await blindTest(context))(head)
  if (blind) throw unknownReplicas(blind.message)
}

/** KEDA leaves the replicas as they are on an error, whereas any number would be acted on. */
function unknownReplicas(reason: string): UserError {
  return new UserError('unavailable', `The replicas needed are unknown. ${reason}`)
}

function present(advice: ScalingAdvice, perReplica: number): z.output<typeof output> {
  if (advice.state === 'unknown') throw unknownReplicas(advice.reason)
  const { consumers, present, reason } = advice
  return { desiredReplicas: replicasFor(advice, perReplica), desiredConsumers: consumers, consumers: present, reason }
}
