import { z } from 'zod'
import { UserError } from '../../errors.ts'
import { valueOrNull } from '../../lag/figure.ts'
import { flowName } from '../../lag/name.ts'
import type { AuditEntry } from '../../store/audit.ts'
import { restoreFlows, writeRetired } from '../../store/retired-flows.ts'
import { defineService } from '../service.ts'
import { type FoundFlow, requireFlow } from './present.ts'

const input = z.object({ id: z.string() })
const output = z.object({ id: z.string(), retired: z.boolean() })

function entry(verb: string, { snapshot, flow }: FoundFlow): AuditEntry {
  return {
    action: `flow.${verb}`,
    subject: `${flowName(flow.address)} (${snapshot.head.source})`,
    detail: { flowId: flow.id },
  }
}

export const retireFlow = defineService({
  summary: 'Mark a flow as abandoned. It leaves the lists and raises no alert until it is restored or consumed again',
  role: 'operator',
  honoursLimits: true,
  input,
  output,
  async run(context, { id }) {
    const { snapshot, flow } = await requireFlow(context, id)
    if (valueOrNull(snapshot.detail(flow).reading.figures.drainPerSecond)) {
      throw new UserError(
        'conflict',
        'This flow is still being consumed, so it is not abandoned. Silence its alerts instead.',
      )
    }
    const { source } = snapshot.head
    await context.change(entry('retire', { snapshot, flow }), (tx) =>
      writeRetired(tx, { flowId: id, source, atMs: context.nowMs, actor: context.actor.name }),
    )
    return { id, retired: true }
  },
})

export const restoreFlow = defineService({
  summary: 'Watch a retired flow again',
  role: 'operator',
  honoursLimits: true,
  input,
  output,
  async run(context, { id }) {
    await context.change(entry('restore', await requireFlow(context, id)), (tx) => restoreFlows(tx, [id]))
    return { id, retired: false }
  },
})
