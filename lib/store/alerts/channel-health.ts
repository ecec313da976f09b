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

interface Attempt {
  /** Null when the receiver took the message. */
  problem: string | null
  /** It took it for some recipients, so a page would still get through. */
  partly?: boolean
  notBeforeMs?: number | null
  nowMs: number
}

export async function recordChannelHealth(
  tx: Db,
  channel: string,
  { problem, partly, notBeforeMs = null, nowMs }: Attempt,
): Promise<void> {
  const last = await tx.channelHealth.findUnique({ where: { channel } })
  const since =
    problem === null || partly
      ? { lastSentAtMs: nowMs, failingSinceMs: null }
      : { failingSinceMs: last?.failingSinceMs ?? nowMs }
  const data = { ...since, problem, notBeforeMs }
  await tx.channelHealth.upsert({ where: { channel }, create: { channel, ...data }, update: data })
}
