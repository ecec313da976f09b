import type { Db } from '../store.ts'

export interface ChannelHealth {
  channel: string
  lastSentAtMs: number | null
  failingSinceMs: number | null
  problem: string | null
  notBeforeMs: number | null
}

export async function readChannelHealth(db: Db): Promise<Map<string, ChannelHealth>> {
  return new Map((await db.channelHealth.findMany()).map((row) => [row.channel, row]))
}

/** `problem` is null when the receiver took the message. */
export async function recordChannelHealth(
  tx: Db,
  channel: string,
  { problem, notBeforeMs = null, nowMs }: { problem: string | null; notBeforeMs?: number | null; nowMs: number },
): Promise<void> {
  const last = await tx.channelHealth.findUnique({ where: { channel } })
  const since =
    problem === null ? { lastSentAtMs: nowMs, failingSinceMs: null } : { failingSinceMs: last?.failingSinceMs ?? nowMs }
  const data = { ...since, problem, notBeforeMs }
  await tx.channelHealth.upsert({ where: { channel }, create: { channel, ...data }, update: data })
}
