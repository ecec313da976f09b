import type { Problem } from '../../brokers/broker.ts'
import { readSettings } from '../../store/settings.ts'
import type { SnapshotHead } from '../../store/snapshot.ts'
import { readFinishedPolls } from '../../store/snapshots.ts'
import type { Context } from '../service.ts'

/** Beyond two missed polls, this allows for one that is slow. */
const GRACE_MS = 15_000

const NOT_POLLING: Problem = {
  code: 'unavailable',
  message: 'No poll has finished lately.',
  fix: 'Check that a Lagwise worker is running, and that its database can be written: is the disk full? Its log says more.',
}

/** Why a source's figures cannot be trusted now, or null when they can. */
export type BlindTest = (head: SnapshotHead) => Problem | null

/** A source that nobody polls, or whose alerts are not being evaluated, is as blind as one that is down. */
export async function blindTest({ store, nowMs }: Pick<Context, 'store' | 'nowMs'>): Promise<BlindTest> {
  const { pollIntervalMs } = await readSettings(store.db)
  const polls = await readFinishedPolls(store.db)
  return (head) => {
    const finishedAtMs = polls.get(head.source)?.atMs ?? head.firstSeenAtMs ?? 0
    // A poll from the future means that the clock was set back, and says nothing of now.
    return head.blind ?? (Math.abs(nowMs - finishedAtMs) > 2 * pollIntervalMs + GRACE_MS ? NOT_POLLING : null)
  }
}
