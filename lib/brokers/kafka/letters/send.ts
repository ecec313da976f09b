import { BrokerError } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { recordSize } from '../wire/write-batch.ts'
import { Lanes, type Outgoing } from './lanes.ts'
import { Producer, plainIdentity } from './producer.ts'

/** A plain idempotent write, for messages that are in no DLQ and so have no cursor. */
export async function send(
  cluster: Cluster,
  letters: Pick<Outgoing, 'target' | 'message'>[],
  signal: AbortSignal,
): Promise<void> {
  const outgoing = letters.map((letter, id) => ({ ...letter, id, size: recordSize(letter.message) }))
  const { lanes, failures } = await new Lanes(cluster, signal).sort(outgoing)
  const [failure] =
    failures.length > 0
      ? failures
      : await new Producer(cluster, await plainIdentity(cluster, signal), signal).send(lanes)
  if (failure?.result !== 'failed') return
  throw new BrokerError({ code: 'unavailable', message: failure.reason, fix: 'Put that right, and try again.' })
}
