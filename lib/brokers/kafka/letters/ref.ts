import type { Topic } from '../client/cluster.ts'

/** Where a dead letter stands. `log` is part of the topic's id, so that a recreated DLQ's offsets are not taken for it. */
export interface Place {
  log: string
  partition: number
  offset: bigint
}

export function logTag(topic: Topic): string {
  return topic.id.slice(0, 8)
}

/** Digits of fixed width sort the same in every collation. */
export function formatRef({ log, partition, offset }: Place): string {
  return `${log}:${String(partition).padStart(6, '0')}:${String(offset).padStart(19, '0')}`
}

export function parseRef(ref: string): Place | null {
  if (!/^[0-9a-f]{8}:\d{6}:\d{19}$/.test(ref)) return null
  return { log: ref.slice(0, 8), partition: Number(ref.slice(9, 15)), offset: BigInt(ref.slice(16)) }
}
