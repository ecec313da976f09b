import type { CauseText } from '../../dead-letters/cause.ts'
import { emptyHistogram, type Histogram, tally } from '../../dead-letters/histogram.ts'
import { insertRows } from '../database/bulk.ts'
import { rowsOf } from '../database/sql-tags.ts'
import { Prisma } from '../generated/sqlite/client.ts'
import type { Db } from '../store.ts'

interface Detail extends CauseText {
  version: 1
  firstSeenMs: number | null
  lastSeenMs: number | null
  /** Of the open ones. */
  histogram: Histogram
}

export interface Cause extends Detail {
  dlqId: string
  id: string
  open: number
  foundAtMs: number | null
}

/** When each of a cause's dead letters failed. `text` is needed for those that are being added. */
export type CauseChanges = Map<string, { text?: CauseText; failedAtMs: (number | null)[] }>

export function noteChange(changes: CauseChanges, id: string, failedAtMs: number | null, text?: CauseText): void {
  const change = changes.get(id)
  if (change) change.failedAtMs.push(failedAtMs)
  else changes.set(id, { text, failedAtMs: [failedAtMs] })
}

type CauseRow = Omit<Cause, keyof Detail> & { detail: string }

function parsed({ detail, ...row }: CauseRow): Cause {
  return { ...row, ...(JSON.parse(detail) as Detail) }
}

/** The commonest first. Those with nothing open are included. */
export async function readCauses(db: Db, dlqId: string, ids?: string[]): Promise<Cause[]> {
  if (ids?.length === 0) return []
  const among = ids ? Prisma.sql`AND "id" IN (${Prisma.join(ids)})` : Prisma.empty
  const rows = await rowsOf<CauseRow>(db)`SELECT * FROM "Cause" WHERE "dlqId" = ${dlqId} ${among}`
  return rows.map(parsed).sort((a, b) => b.open - a.open || a.id.localeCompare(b.id))
}

/** For each DLQ, the cause that most recently appeared for the first time. */
export async function readNewestCauses(db: Db): Promise<Map<string, Cause>> {
  const rows = await db.$queryRaw<CauseRow[]>`
    SELECT c.* FROM "Cause" c JOIN (
      SELECT "dlqId", MAX("foundAtMs") AS "newest" FROM "Cause" WHERE "foundAtMs" IS NOT NULL GROUP BY "dlqId"
    ) n ON c."dlqId" = n."dlqId" AND c."foundAtMs" = n."newest"`
  return new Map(rows.map((row) => [row.dlqId, parsed(row)]))
}

/** Counts dead letters into their causes (1) or out of them (-1). */
export async function changeCauses(
  tx: Db,
  dlqId: string,
  changes: CauseChanges,
  by: 1 | -1,
  foundAtMs: number | null = null,
): Promise<void> {
  if (changes.size === 0) return
  const stored = new Map((await readCauses(tx, dlqId, [...changes.keys()])).map((cause) => [cause.id, cause]))
  const rows = [...changes].flatMap(([id, { text, failedAtMs }]) => {
    const fresh = text && { ...text, version: 1, firstSeenMs: null, lastSeenMs: null, histogram: emptyHistogram() }
    const cause = stored.get(id) ?? (fresh && ({ ...fresh, dlqId, id, open: 0, foundAtMs } as Cause))
    if (!cause) return []
    for (const atMs of failedAtMs) {
      if (atMs === null) continue
      tally(cause.histogram, atMs, by)
      cause.firstSeenMs = Math.min(cause.firstSeenMs ?? atMs, atMs)
      cause.lastSeenMs = Math.max(cause.lastSeenMs ?? atMs, atMs)
    }
    const { dlqId: _dlq, id: _id, open, foundAtMs: found, ...detail } = cause
    const left = open + by * failedAtMs.length
    if (left === 0) detail.histogram = emptyHistogram()
    return [{ dlqId, id, open: left, foundAtMs: found, detail: JSON.stringify(detail) }]
  })
  const update = 'ON CONFLICT ("dlqId", "id") DO UPDATE SET "open" = excluded."open", "detail" = excluded."detail"'
  await insertRows(tx, 'Cause', rows, update)
}
