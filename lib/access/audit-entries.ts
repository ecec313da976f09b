import type { JobKind, Order } from '../dead-letters/job.ts'
import type { DlqAddress } from '../dead-letters/message.ts'
import { flowName } from '../lag/name.ts'

/** A DLQ as the audit log names it. */
export function dlqInWords(source: string, address: DlqAddress): string {
  return `${'topic' in address ? address.topic : flowName(address)} (${source})`
}

/** A job's entries go under its kind, such as `redrive.start`, so that "who re-drove" is one filter. */
export function jobEntry(
  { id, kind, order }: { id: string; kind: JobKind; order: Order },
  verb: string,
  detail: Record<string, unknown> = {},
): { action: string; subject: string; detail: Record<string, unknown> } {
  const { skip } = order
  const moved = skip && { group: skip.group, partition: skip.partition, from: skip.from, through: skip.through }
  return {
    action: `${order.edit ? 'edit' : kind}.${verb}`,
    subject: dlqInWords(order.source, order.address),
    detail: { jobId: id, ...moved, ...detail },
  }
}
