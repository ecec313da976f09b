import { randomBytes } from 'node:crypto'
import type { Guarantee, JobKind, JobState, Order } from '../../dead-letters/job.ts'
import type { Preview } from '../../dead-letters/preview.ts'
import { DAY_MS } from '../../history/days.ts'
import type { Period } from '../../history/period.ts'
import { rowsOf } from '../database/sql-tags.ts'
import type { Prisma, Job as Row } from '../generated/sqlite/client.ts'
import type { Db, LogWindow } from '../store.ts'
import { deleteArchive } from './archive.ts'

export interface Job extends Omit<Row, 'kind' | 'state' | 'stopping' | 'order' | 'preview' | 'reason' | 'guarantee'> {
  kind: JobKind
  state: JobState
  stopping: 'paused' | 'cancelled' | null
  order: Order
  preview: Preview | null
  reason: string | null
  guarantee: Guarantee | null
}

/** The state of a job whose selection is still being frozen. Nobody is shown it. */
const DRAFT = 'draft'
const ACTIVE: JobState[] = ['queued', 'running']

function parsed(row: Row): Job {
  return {
    ...row,
    order: JSON.parse(row.order),
    preview: JSON.parse(row.preview),
    reason: JSON.parse(row.reason),
  } as Job
}

/** Without a `state`, it is a draft until `updateJob` gives it one. */
export async function createJob(
  tx: Db,
  job: Pick<Job, 'dlqId' | 'kind' | 'order' | 'createdBy' | 'createdAtMs'> &
    Partial<Pick<Job, 'state' | 'total' | 'queuedAtMs'>>,
): Promise<Job> {
  const blank = {
    state: DRAFT,
    preview: 'null',
    reason: 'null',
    total: 0,
    succeeded: 0,
    failed: 0,
    skipped: 0,
    cameBack: 0,
    attempts: 0,
  }
  const id = randomBytes(8).toString('hex')
  return parsed(await tx.job.create({ data: { id, ...blank, ...job, order: JSON.stringify(job.order) } }))
}

export async function updateJob(tx: Db, id: string, change: Partial<Job>): Promise<void> {
  const { order, preview, reason, ...plain } = change
  const data = {
    ...plain,
    order: JSON.stringify(order),
    preview: JSON.stringify(preview),
    reason: JSON.stringify(reason),
  }
  await tx.job.updateMany({ where: { id }, data })
}

export async function readJob(db: Db, id: string): Promise<Job | null> {
  const row = await db.job.findUnique({ where: { id } })
  return row && row.state !== DRAFT ? parsed(row) : null
}

/** What a running job looks at before each batch. */
export async function readJobControl(db: Db, id: string): Promise<Pick<Job, 'stopping'>> {
  const [row] = await rowsOf<Pick<Job, 'stopping'>>(db)`SELECT "stopping" FROM "Job" WHERE "id" = ${id}`
  return row ?? { stopping: 'cancelled' }
}

async function findJobs(db: Db, query: Prisma.JobFindManyArgs): Promise<Job[]> {
  return (await db.job.findMany(query)).map(parsed)
}

/** In the order that they get their turn: one that was running when its worker died goes first. */
export function readActiveJobs(db: Db, dlqId?: string): Promise<Job[]> {
  return findJobs(db, { where: { dlqId, state: { in: ACTIVE } }, orderBy: [{ state: 'desc' }, { queuedAtMs: 'asc' }] })
}

export async function readBusyDlqIds(db: Db): Promise<string[]> {
  const rows = await db.$queryRaw<
    { dlqId: string }[]
  >`SELECT DISTINCT "dlqId" FROM "Job" WHERE "state" IN ('queued', 'running')`
  return rows.map(({ dlqId }) => dlqId)
}

/** Re-drives that ended in mid-batch, so that the broker may have sent more than is recorded. */
export function readUnsettledJobs(db: Db, dlqId: string): Promise<Job[]> {
  return findJobs(db, { where: { dlqId, kind: 'redrive', attempts: { gt: 0 }, state: { not: 'done' } } })
}

/** Whether a job that has been started still relies on the ids in this DLQ's copy. */
export async function hasUnfinishedSelection(db: Db, dlqId: string): Promise<boolean> {
  return (
    (await db.job.count({
      where: { dlqId, kind: { in: ['redrive', 'discard'] }, state: { in: [...ACTIVE, 'paused'] } },
    })) > 0
  )
}

/** The latest job that restores this discard. */
export async function readRestoreOf(db: Db, discard: Job): Promise<Job | undefined> {
  const restores = await findJobs(db, {
    where: { dlqId: discard.dlqId, kind: 'restore', state: { not: DRAFT } },
    orderBy: { createdAtMs: 'desc' },
  })
  return restores.find(({ order }) => order.restores === discard.id)
}

/** Newest first. */
export async function readJobs(
  db: Db,
  filter: { dlqId?: string; kind?: JobKind; started?: true },
  { newestKey, ...window }: LogWindow,
): Promise<{ rows: Job[]; total: number }> {
  const { dlqId, kind, started } = filter
  const where = {
    dlqId,
    kind,
    state: { not: DRAFT },
    queuedAtMs: started && { not: null },
    createdAtMs: { lte: newestKey },
  }
  return {
    rows: await findJobs(db, { where, orderBy: { createdAtMs: 'desc' }, ...window }),
    total: await db.job.count({ where }),
  }
}

/** The jobs, other than scans, that people had started on these DLQs or flows and that were not over by `fromMs`. */
export function readJobsDuring(db: Db, dlqIds: string[], period: Period): Promise<Job[]> {
  const started = { dlqId: { in: dlqIds }, kind: { not: 'scan' }, queuedAtMs: { not: null } }
  const OR = [{ finishedAtMs: null }, { finishedAtMs: { gte: period.fromMs } }]
  return findJobs(db, { where: { ...started, createdAtMs: { lte: period.toMs }, OR } })
}

export async function countReturns(tx: Db, byJob: Map<string, number>): Promise<void> {
  for (const [id, increment] of byJob) await tx.job.updateMany({ where: { id }, data: { cameBack: { increment } } })
}

/** Their selections point into a copy that is about to go. */
export async function cancelWaitingJobs(tx: Db, dlqId: string, reason: string, nowMs: number): Promise<void> {
  await tx.job.updateMany({
    where: { dlqId, kind: { in: ['redrive', 'discard'] }, state: { in: ['preview', 'queued', 'paused', 'failed'] } },
    data: { state: 'cancelled', reason: JSON.stringify(reason), finishedAtMs: nowMs },
  })
}

export async function deleteJob(tx: Db, id: string): Promise<void> {
  await deleteArchive(tx, id)
  await tx.jobPage.deleteMany({ where: { jobId: id } })
  await tx.job.deleteMany({ where: { id } })
}

/** Deletes a preview that nobody started after a day, and an ended job after 90. A discard holds an archive, and stays. */
export async function deleteOneOldJob(tx: Db, nowMs: number): Promise<boolean> {
  const unstarted = { queuedAtMs: null, createdAtMs: { lt: nowMs - DAY_MS } }
  const ended = { kind: { in: ['scan', 'redrive'] }, finishedAtMs: { lt: nowMs - 90 * DAY_MS } }
  const old = await tx.job.findFirst({ where: { OR: [unstarted, ended] }, select: { id: true } })
  if (old) await deleteJob(tx, old.id)
  return old !== null
}
