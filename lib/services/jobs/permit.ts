import { changesBroker, readOnlyRefusal } from '../../access/read-only.ts'
import type { JobKind, Order } from '../../dead-letters/job.ts'
import { findDeclared } from '../../store/declarations.ts'
import type { Context } from '../service.ts'

/** Asked at the preview, and again at each start: it may be someone else's by then, or its source read-only. */
export async function requirePermitted(
  { scope, store }: Context,
  kind: JobKind,
  { source, address, target }: Pick<Order, 'source' | 'address' | 'target'>,
): Promise<void> {
  if (changesBroker(kind, 'queue' in address) && (await findDeclared(store, 'source', source))?.readOnly)
    throw readOnlyRefusal(source)
  if (target === null) return
  const names = 'topic' in address ? { topic: target } : { vhost: address.vhost, queue: target }
  if (!scope.reaches({ source, ...names })) throw scope.refusal(`the target ${target}`)
}
