import { z } from 'zod'
import type { LogAccess, LogRead } from '../../brokers/dead-letter-access.ts'
import type { Source } from '../../config/source.ts'
import { UserError } from '../../errors.ts'
import type { Reading } from '../../lag/reading.ts'
import { findDeclared } from '../../store/declarations.ts'
import { askBroker } from '../dlqs/place.ts'
import { requireFlow } from '../flows/present.ts'
import type { Context } from '../service.ts'

/** One partition of a Kafka flow, with its commit and the group's members as they are now. */
export interface Stall {
  source: Source
  group: string
  topic: string
  partition: number
  state: Reading['partitions'][number]['state']
  committed: bigint
  members: number
  /** The flow's DLQs. One that is its own comes before one that it shares. */
  dlqs: string[]
}

/** A record may be 1 MB or more, so a count alone would not bound a read. */
export const MOST_READ_BYTES = 64 * 2 ** 20

export const offsetText = z.string().regex(/^\d{1,18}$/, 'Give an offset, as a string of digits')

function askLog<Result>(
  context: Context,
  source: Source,
  ask: (log: LogAccess, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return askBroker(context, { source }, ({ log }, signal) => {
    if (!log) throw new UserError('conflict', 'This kind of source has no offsets.')
    return ask(log, signal)
  })
}

export async function requireStall(context: Context, flowId: string, partition: number): Promise<Stall> {
  const { snapshot, flow } = await requireFlow(context, flowId)
  if (!('topic' in flow.address)) throw new UserError('conflict', 'This flow is a queue, which has no partitions.')
  const { group, topic } = flow.address
  const { reading } = snapshot.detail(flow)
  if (reading.sharesPartitions)
    throw new UserError('conflict', 'A share group has no commit to move: it gives up on a record by itself.')
  const source = await findDeclared(context.store, 'source', snapshot.head.source)
  const state = reading.partitions.find(({ id }) => id === partition)?.state
  if (!source || !state) throw new UserError('not-found', `This flow has no partition ${partition}.`)
  const { offset, members } = await askLog(context, source, (log, signal) =>
    log.commitOf(group, topic, partition, signal),
  )
  if (offset === null) throw new UserError('conflict', `${group} has no commit on partition ${partition}.`)
  const dlqs = snapshot.head.dlqs
    .filter(({ flowIds }) => flowIds.includes(flowId))
    .toSorted((a, b) => a.flowIds.length - b.flowIds.length)
    .flatMap(({ address }) => ('topic' in address && address.topic !== topic ? [address.topic] : []))
  return { source, group, topic, partition, state, committed: offset, members, dlqs }
}

/** Up to `most` records from the commit onward, a few megabytes at a time. */
export async function* readFromCommit(context: Context, stall: Stall, most: number): AsyncGenerator<LogRead> {
  const { source, topic, partition } = stall
  for (let [from, left] = [stall.committed, most]; left > 0; ) {
    const read = await askLog(context, source, (log, signal) => log.read(topic, partition, from, left, signal))
    yield read
    const last = read.letters.at(-1)?.position
    if (!last || read.atEnd || read.unreadable) return
    from = last.offset + 1n
    left -= read.letters.length
  }
}

export function describeDamage({ offset, reason }: NonNullable<LogRead['unreadable']>): string {
  return `The batch at offset ${offset} cannot be read: ${reason}. Lagwise cannot copy it, and so will not skip it.`
}
