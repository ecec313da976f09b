import type { Message } from '../../../dead-letters/message.ts'
import { BrokerError } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { Slabs } from '../wire/slabs.ts'
import { Lanes, type Outgoing, outgoingOf } from './lanes.ts'
import { Producer, plainIdentity } from './producer.ts'

/** A plain idempotent write, for messages that are in no DLQ and so have no cursor. */
export async function send(
  cluster: Cluster,
  letters: { target: Outgoing['target']; message: Message }[],
  signal: AbortSignal,
): Promise<void> {
  const slabs = new Slabs()
  const outgoing = letters.map(({ target, message }, id) => outgoingOf(id, target, message, slabs))
  const { lanes, failures } = await new Lanes(cluster, signal).sort(outgoing)
  const [failure] =
    failures.length > 0
      ? failures
      : await new Producer(cluster, await plainIdentity(cluster, signal), signal).send(lanes)
  if (failure?.result !== 'failed') return
  throw new BrokerError({ code: 'unavailable', message: failure.reason, fix: 'Put that right, and try again.' })
}
