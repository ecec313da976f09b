import type { LetterState } from '../../dead-letters/chunk.ts'
import { isPending, RESULT, type Result } from '../../dead-letters/job.ts'
import { rowsOf, runOn } from '../database/sql-tags.ts'
import { Prisma } from '../generated/sqlite/client.ts'
import type { Db } from '../store.ts'
import type { Job } from './jobs.ts'
import { closeLetters } from './letters.ts'

/** A selected dead letter's place in its job is its page's number times this, plus its index there. */
export const PAGE_SIZE = 2000

/** Positions are kept here too, so that a job's outcomes still name their records once the copy has gone. */
export interface PageLetters {
  version: 1
  ids: number[]
  /** `partition:offset ` for each, or nothing on a queue. As one string, it costs a re-drive little to pass over. */
  positions: string
}

export function positionsOf({ positions }: PageLetters): { partition: number; offset: string }[] {
  return [...positions.matchAll(/(\d+):(\d+)/g)].map(([, partition, offset = '']) => ({
    partition: Number(partition),
    offset,
  }))
}

export interface JobPage {
  number: number
  results: string
  /** The indexes that each reason applies to. */
  reasons: [string, number[]][]
  letters: PageLetters
}

export async function insertPage(
  tx: Db,
  jobId: string,
  number: number,
  letters: PageLetters,
  results = RESULT.pending.repeat(letters.ids.length),
): Promise<void> {
  await runOn(tx)`
    INSERT INTO "JobPage" ("jobId", "number", "results", "reasons", "letters")
    VALUES (${jobId}, ${number}, ${results}, '[]', ${JSON.stringify(letters)})`
}

async function selectPages(db: Db, jobId: string, rest: Prisma.Sql): Promise<JobPage[]> {
  const rows = await rowsOf<{ number: number; results: string; reasons: string; letters: string }>(db)`
    SELECT "number", "results", "reasons", "letters" FROM "JobPage" WHERE "jobId" = ${jobId} ${rest}`
  return rows.map((row) => ({ ...row, reasons: JSON.parse(row.reasons), letters: JSON.parse(row.letters) }))
}

/** The pages from number `from` on, or only those that have one of `results`. */
export async function* walkPages(
  db: Db,
  jobId: string,
  from: number,
  results?: Result[],
): AsyncGenerator<JobPage, undefined> {
  const any = results?.map((result) => Prisma.sql`"results" LIKE ${`%${RESULT[result]}%`}`)
  const having = any ? Prisma.sql`AND (${Prisma.join(any, ' OR ')})` : Prisma.empty
  for (let next = from; ; ) {
    const [page] = await selectPages(db, jobId, Prisma.sql`AND "number" >= ${next} ${having} ORDER BY "number" LIMIT 1`)
    if (!page) return
    yield page
    next = page.number + 1
  }
}

export async function countResults(db: Db, jobId: string, result: Result): Promise<number> {
  const [row] = await rowsOf<{ count: number | null }>(db)`
    SELECT SUM(LENGTH("results") - LENGTH(REPLACE("results", ${RESULT[result]}, ''))) AS "count"
    FROM "JobPage" WHERE "jobId" = ${jobId}`
  return Number(row?.count ?? 0)
}

export interface Recorded {
  place: number
  result: Exclude<Result, 'pending'>
  reason?: string
}

const CLOSED_AS: Partial<Record<Job['kind'], LetterState>> = { redrive: 'redriven', discard: 'discarded' }

/** Stores outcomes, the job's counts and the dead letters' states together. An outcome that is final stays as it is. */
export async function recordOutcomes(
  tx: Db,
  job: Pick<Job, 'id' | 'dlqId' | 'kind'>,
  outcomes: Recorded[],
): Promise<void> {
  if (outcomes.length === 0) return
  const ids: Record<Recorded['result'], number[]> = {
    confirmed: [],
    succeeded: [],
    failed: [],
    missing: [],
    skipped: [],
  }
  const byPage = Map.groupBy(outcomes, ({ place }) => Math.floor(place / PAGE_SIZE))
  for (const page of await selectPages(tx, job.id, Prisma.sql`AND "number" IN (${Prisma.join([...byPage.keys()])})`)) {
    const chars = page.results.split('')
    const reasons = new Map(page.reasons)
    for (const { place, result: told, reason } of byPage.get(page.number) ?? []) {
      const at = place % PAGE_SIZE
      if (!isPending(chars[at])) continue
      // The target had confirmed it, so it is gone because our acknowledgement got through.
      const result = told === 'missing' && chars[at] === RESULT.confirmed ? 'succeeded' : told
      chars[at] = RESULT[result]
      ids[result].push(page.letters.ids[at] ?? 0)
      if (reason && result !== 'succeeded' && !reasons.get(reason)?.push(at)) reasons.set(reason, [at])
    }
    await runOn(tx)`
      UPDATE "JobPage" SET "results" = ${chars.join('')}, "reasons" = ${JSON.stringify([...reasons])}
      WHERE "jobId" = ${job.id} AND "number" = ${page.number}`
  }
  const { succeeded, failed, missing, skipped } = ids
  const closedAs = CLOSED_AS[job.kind]
  if (closedAs) await closeLetters(tx, job.dlqId, succeeded, closedAs)
  if (closedAs) await closeLetters(tx, job.dlqId, missing, 'gone')
  await runOn(tx)`
    UPDATE "Job" SET "succeeded" = "succeeded" + ${succeeded.length}, "failed" = "failed" + ${failed.length + missing.length},
      "skipped" = "skipped" + ${skipped.length}
    WHERE "id" = ${job.id}`
}
