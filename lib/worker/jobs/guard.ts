import { UserError } from '../../errors.ts'
import { type Job, updateJob } from '../../store/dead-letters/jobs.ts'
import type { Db } from '../../store/store.ts'
import type { Site } from './site.ts'

// A pass that dies uses a delivery of each message that it held, and a quorum queue drops a message after 20.
const MOST_ATTEMPTS = 3

/** Stores each attempt before it takes anything, so that even `kill -9` counts. */
export interface Guard {
  beforeTaking(): Promise<void>
  /** In the transaction that stores the progress. */
  progressed(tx: Db): Promise<void>
  /** The pass has ended with nothing in flight. */
  settled(): Promise<void>
}

export function createGuard(site: Site, job: Job): Guard {
  let attempts = job.attempts
  let stored = false
  const store = async (tx: Db, count: number): Promise<void> => {
    if (count !== attempts) await updateJob(tx, job.id, { attempts: count })
    attempts = count
  }
  if ('queue' in site.address && attempts >= MOST_ATTEMPTS) {
    throw new UserError(
      'conflict',
      `It was cut off ${attempts} times in a row without progress. Each time uses up a delivery of the messages that it held, so it does not try again by itself. Find out why, then resume it.`,
    )
  }
  return {
    async beforeTaking() {
      if (!stored) await site.write((tx) => store(tx, attempts + 1))
      stored = true
    },
    progressed: (tx) => store(tx, Math.min(attempts, 1)),
    async settled() {
      await site.write((tx) => store(tx, 0))
      stored = false
    },
  }
}
