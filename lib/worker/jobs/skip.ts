import { BrokerError } from '../../brokers/broker.ts'
import type { DeadLetterAccess, LogAccess } from '../../brokers/dead-letter-access.ts'
import { RESULT } from '../../dead-letters/job.ts'
import type { DeadLetter } from '../../dead-letters/message.ts'
import { copyOf, type Skip } from '../../dead-letters/skip.ts'
import { UserError } from '../../errors.ts'
import { formatCount, formatSeconds } from '../../lag/words.ts'
import { insertArchived } from '../../store/dead-letters/archive.ts'
import { positionsOf, type Recorded, recordOutcomes, walkPages } from '../../store/dead-letters/job-pages.ts'
import { type Job, updateJob } from '../../store/dead-letters/jobs.ts'
import { pause } from '../loop.ts'
import type { Ending } from './jobs.ts'
import { isAskedToStop, type Site } from './site.ts'

// A consumer that keeps crashing leaves its group empty only for moments.
const LOOK_EVERY_MS = 500

interface Run {
  site: Site
  job: Job
  skip: Skip
  log: LogAccess
  send: NonNullable<DeadLetterAccess['send']>
  /** The previewed records, of which the first `kept` are in the DLQ or the archive. */
  offsets: bigint[]
  kept: number
}

/** Copies only once the group is empty, so that a skip that gives up while it waits leaves nothing behind. */
export async function runSkip(site: Site, job: Job): Promise<Ending> {
  const run = await prepare(site, job)
  const { skip, log, offsets } = run
  const { group, topic, partition } = skip
  const to = BigInt(skip.through) + 1n
  const deadlineMs = (job.queuedAtMs ?? 0) + skip.waitSeconds * 1000
  let told: string | null = null
  for (;;) {
    const { offset, members } = await log.commitOf(group, topic, partition, site.signal)
    const allKept = run.kept === offsets.length
    // Before anything else: the last run may have moved the commit, and not lived to store that.
    if (allKept && offset !== null && offset >= to) return finish(run, offset === to)
    if (offset !== BigInt(skip.from)) return abort(run, `The commit has moved from ${skip.from} to ${offset ?? 'none'}`)
    if (await isAskedToStop(site, job)) return null
    if (members === 0 && !allKept) {
      if (!(await keepNext(run))) return abort(run, 'The partition no longer holds the records that were previewed')
      continue
    }
    if (members === 0 && (await log.commit(group, topic, partition, to, site.signal)) === 'moved')
      return finish(run, true)
    if (Date.now() > deadlineMs) {
      const reason = `${group} still had members after ${formatSeconds(skip.waitSeconds)}, so its commit was not moved. Stop its consumers, then resume this.`
      return { state: 'failed', reason }
    }
    const reason = `Stop the consumers of ${group} now: it has ${formatCount(Math.max(1, members), 'member')}, and Kafka moves an offset only when there are none. One that was killed counts until its session times out.`
    if (reason !== told) await site.write((tx) => updateJob(tx, job.id, { reason }))
    told = reason
    await pause(LOOK_EVERY_MS, site.signal)
  }
}

async function prepare(site: Site, job: Job): Promise<Run> {
  const { log, send } = site.access
  const { skip } = job.order
  const { value: page } = await walkPages(site.store.db, job.id, 0).next()
  if (!log || !send || !skip || !page) throw new UserError('conflict', 'This kind of source has no offsets to move.')
  const offsets = positionsOf(page.letters).map(({ offset }) => BigInt(offset))
  const pending = page.results.indexOf(RESULT.pending)
  return { site, job, skip, log, send, offsets, kept: pending < 0 ? offsets.length : pending }
}

/** Copies or archives one batch. False when the log is not as it was previewed. */
async function keepNext(run: Run): Promise<boolean> {
  const { site, job, skip, offsets, kept } = run
  const from = kept === 0 ? BigInt(skip.from) : (offsets[kept - 1] ?? 0n) + 1n
  const { letters } = await run.log.read(skip.topic, skip.partition, from, offsets.length - kept, site.signal)
  const asPreviewed = ({ position, ref }: DeadLetter, at: number): boolean =>
    position?.offset === offsets[kept + at] && (kept + at < offsets.length - 1 || ref === skip.lastRef)
  if (letters.length === 0 || !letters.every(asPreviewed)) return false
  const places = letters.map((_, at) => kept + at)
  if (skip.dlq) await sendCopies(run, skip.dlq, letters)
  await site.write(async (tx) => {
    const messages = letters.map(({ message }) => message)
    if (!skip.dlq) await insertArchived(tx, job.id, { first: kept, places, messages })
    await recordOutcomes(
      tx,
      job,
      places.map((place) => ({ place, result: 'confirmed' })),
    )
  })
  run.kept += letters.length
  return true
}

async function sendCopies(run: Run, target: NonNullable<Skip['dlq']>, letters: DeadLetter[]): Promise<void> {
  const copies = letters.map(({ message, position }) => ({
    target,
    message: copyOf(message, position?.offset ?? 0n, run.skip),
  }))
  try {
    await run.send(copies, run.site.signal)
  } catch (error) {
    if (!(error instanceof BrokerError)) throw error
    // Trying again unasked would add another copy of those that did arrive, each time.
    const reason = `${target.topic} did not take every copy, so the commit was not moved. ${error.message} Resume this once that is put right, or skip to the archive.`
    throw new UserError('conflict', reason)
  }
}

async function settle({ site, job, offsets }: Run, outcome: Omit<Recorded, 'place'>): Promise<void> {
  const outcomes = offsets.map((_, place) => ({ place, ...outcome }))
  await site.write((tx) => recordOutcomes(tx, job, outcomes))
}

async function finish(run: Run, surelyByUs: boolean): Promise<Ending> {
  await settle(run, { result: 'succeeded' })
  const reason = surelyByUs
    ? `The commit is now at ${BigInt(run.skip.through) + 1n}. The consumers of ${run.skip.group} can be started again.`
    : 'The records were copied, and the group has since gone past them. It may have processed them itself.'
  return { state: 'done', reason }
}

async function abort(run: Run, why: string): Promise<Ending> {
  await settle(run, { result: 'failed' })
  const left = run.kept > 0 ? ` The copies of ${formatCount(run.kept, 'record')} that it had made remain.` : ''
  return { state: 'failed', reason: `${why}, so nothing was skipped.${left}` }
}
