import type { DlqAddress } from '../../dead-letters/message.ts'
import type { Db } from '../store.ts'

/** A person's word on whether a topic or queue is a DLQ. */
export interface DlqMark {
  dlqId: string
  source: string
  address: DlqAddress
  isDlq: boolean
}

export async function readMarks(db: Db): Promise<DlqMark[]> {
  const rows = await db.dlqMark.findMany({ orderBy: [{ source: 'asc' }, { address: 'asc' }] })
  return rows.map((row) => ({ ...row, address: JSON.parse(row.address) }))
}

export async function writeMark(tx: Db, mark: DlqMark): Promise<void> {
  const create = { ...mark, address: JSON.stringify(mark.address) }
  await tx.dlqMark.upsert({ where: { dlqId: mark.dlqId }, create, update: { isDlq: mark.isDlq } })
}

export async function deleteMark(tx: Db, dlqId: string): Promise<void> {
  await tx.dlqMark.deleteMany({ where: { dlqId } })
}
