import type { Silence } from '../../alerts/mute.ts'
import { fromBody, toBody } from '../body.ts'
import type { Db } from '../store.ts'

export async function readActiveSilences(db: Db, nowMs: number): Promise<Silence[]> {
  const where = { startsAtMs: { lte: nowMs }, endsAtMs: { gt: nowMs } }
  return (await db.silence.findMany({ where, orderBy: { endsAtMs: 'desc' } })).map(({ body }) => fromBody(body))
}

/** The one that ends last comes first. */
export async function readSilences(db: Db): Promise<Silence[]> {
  return (await db.silence.findMany({ orderBy: { endsAtMs: 'desc' } })).map(({ body }) => fromBody(body))
}

export async function findSilence(db: Db, id: string): Promise<Silence | null> {
  const row = await db.silence.findUnique({ where: { id } })
  return row && fromBody(row.body)
}

export async function putSilence(tx: Db, silence: Silence): Promise<void> {
  const { id, startsAtMs, endsAtMs } = silence
  const data = { startsAtMs, endsAtMs, body: toBody(silence) }
  await tx.silence.upsert({ where: { id }, create: { id, ...data }, update: data })
}
