import { BrokerError } from '../../brokers/broker.ts'
import { type DlqPolicy, policyFor } from '../../dead-letters/policy.ts'
import { type DlqCopy, readCopies, readCopy, unreadOf, updateCopy } from '../../store/dead-letters/dlqs.ts'
import { hasUnfinishedSelection, readActiveJobs } from '../../store/dead-letters/jobs.ts'
import { listDeclared } from '../../store/declarations.ts'
import type { DlqEntry } from '../../store/snapshot.ts'
import type { Snapshots } from '../../store/snapshots.ts'
import type { Store } from '../../store/store.ts'
import { type DlqWorker, type Site, withSite } from '../jobs/site.ts'
import { settleRedrives } from '../redrive/redrive.ts'
import { advance, currentCopy, dropCopy, reachedEnd, SETTINGS_CHANGED, shortened, unsettledFilter } from './copy.ts'
import { BATCH, readIntoCopy } from './scan.ts'

interface Chore {
  dlqId: string
  run(worker: DlqWorker): Promise<void>
}

/** Counting reads every record. Past this many offsets, `open` stays an upper bound until someone scans. */
const MOST_COUNTED = 50_000
const RETRY_MS = 30_000
const EXPIRED = 'The copy that it selected from has expired. Preview it again.'

/** What nobody asks for each time: following and counting Kafka DLQs, allowing for retention, and expiring copies. */
export function createUpkeep(store: Store, snapshots: Snapshots): { due(nowMs: number): Promise<Chore[]> } {
  // So that a DLQ that cannot be read any further is not tried every second. A null `seen` waits whatever it does.
  const tried = new Map<string, { seen: string | null; atMs: number }>()

  function chore(dlqId: string, seen: string, work: Chore['run']): Chore[] {
    const last = tried.get(dlqId)
    if (last && (last.seen ?? seen) === seen && performance.now() - last.atMs < RETRY_MS) return []
    const run = async (worker: DlqWorker): Promise<void> => {
      try {
        await work(worker)
        // It gives way to a job, and is then due again.
        if (await noJobWaits(worker)) tried.set(dlqId, { seen, atMs: performance.now() })
      } catch (error) {
        tried.set(dlqId, { seen: null, atMs: performance.now() })
        if (error instanceof BrokerError) await worker.write((tx) => updateCopy(tx, dlqId, { partial: error.message }))
        else if (!worker.signal.aborted) throw error
      }
    }
    return [{ dlqId, run }]
  }

  return {
    async due(nowMs) {
      for (const [dlqId, { atMs }] of tried) if (performance.now() - atMs >= RETRY_MS) tried.delete(dlqId)
      const copies = await readCopies(store.db)
      const settings = new Map((await listDeclared(store, 'source')).map((source) => [source.name, source.deadLetters]))
      const chores: Chore[] = []
      for (const { head } of await snapshots.all()) {
        for (const dlq of head.dlqs) {
          const copy = copies.get(dlq.id)
          copies.delete(dlq.id)
          if (!copy && !(dlq.log && dlq.depth)) continue
          const place = { source: head.source, address: dlq.address }
          const need = needOf(dlq, copy, policyFor(dlq.address, settings.get(head.source)), nowMs)
          if (need && (!head.blind || need === expire)) {
            chores.push(
              ...chore(dlq.id, need.name + JSON.stringify(dlq.log), (worker) => withSite(worker, place, need)),
            )
          }
        }
      }
      // Their DLQ or source has gone, perhaps only for now.
      for (const copy of copies.values()) {
        const { keepCopyMs } = policyFor({ topic: '' }, settings.get(copy.source))
        if (nowMs - (copy.askedAtMs ?? 0) < keepCopyMs) continue
        chores.push(...chore(copy.dlqId, 'orphan', (worker) => dropCopy(worker, copy, EXPIRED)))
      }
      return chores
    },
  }
}

function needOf(
  dlq: DlqEntry,
  copy: DlqCopy | undefined,
  policy: DlqPolicy,
  nowMs: number,
): ((site: Site) => Promise<void>) | null {
  const kept = copy && copy.askedAtMs !== null ? copy : null
  if (kept && isExpired(kept, policy, nowMs)) return expire
  const unsuited = kept !== null && kept.fingerprint !== policy.fingerprint
  if (!dlq.log) return unsuited && 'queue' in dlq.address ? forget : null
  const moved = copy !== undefined && (copy.logId !== dlq.log.id || shortened(copy, dlq.log).length > 0)
  const unread = unreadOf(dlq, copy).reduce((sum, { from, to }) => sum + Number(to - from), 0)
  if (!kept && !policy.followedUnasked) return moved || (unread > 0 && unread <= MOST_COUNTED) ? count : null
  // A first scan that was paused or cancelled is not finished behind that person's back.
  if (kept?.scannedAtMs === null && !policy.followedUnasked) return moved || unsuited ? trim : null
  return moved || unsuited || unread > 0 || !kept ? follow : null
}

function isExpired({ askedAtMs }: DlqCopy, policy: DlqPolicy, nowMs: number): boolean {
  return !policy.followedUnasked && askedAtMs !== null && nowMs - askedAtMs > policy.keepCopyMs
}

async function noJobWaits({ store, dlqId }: DlqWorker): Promise<boolean> {
  return (await readActiveJobs(store.db, dlqId)).length === 0
}

async function expire(site: Site): Promise<void> {
  await settleRedrives(site, null)
  const copy = await readCopy(site.store.db, site.dlqId)
  if (copy && isExpired(copy, site.policy, Date.now()) && (await noJobWaits(site))) await dropCopy(site, copy, EXPIRED)
}

/** A queue is read again only when someone asks. */
async function forget(site: Site): Promise<void> {
  const copy = await readCopy(site.store.db, site.dlqId)
  if (!copy || copy.fingerprint === site.policy.fingerprint) return
  if (!(await hasUnfinishedSelection(site.store.db, site.dlqId))) await dropCopy(site, copy, SETTINGS_CHANGED)
}

async function trim(site: Site): Promise<void> {
  await currentCopy(site, true)
}

async function follow(site: Site): Promise<void> {
  await settleRedrives(site, null)
  await readIntoCopy(site, { jobId: 'follow', allowRotation: false, goOn: () => noJobWaits(site) })
}

/** Offsets also number transaction markers and aborted records, so only reading tells how many dead letters there are. */
async function count(site: Site): Promise<void> {
  if ((await readCopy(site.store.db, site.dlqId))?.askedAtMs) return
  const { copy, log } = await currentCopy(site, false)
  const stopAt = copy.open + MOST_COUNTED
  const unsettled = unsettledFilter(site)
  const { partial } = await site.access.scan(site.address, {
    jobId: 'count',
    allowRotation: false,
    signal: site.signal,
    cursor: copy.cursor,
    allowance: async () => (copy.open <= stopAt && (await noJobWaits(site)) ? BATCH : 0),
    async keep(letters, cursor) {
      copy.open += (await unsettled(letters)).length
      copy.cursor = cursor
      advance(copy, letters)
    },
  })
  const readTo = log && partial === null ? reachedEnd(copy, log) : copy.readTo
  await site.write((tx) => updateCopy(tx, site.dlqId, { cursor: copy.cursor, open: copy.open, readTo }))
}
