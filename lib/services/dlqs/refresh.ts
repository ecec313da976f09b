import { setTimeout as sleep } from 'node:timers/promises'
import type { Survey } from '../../brokers/dead-letter-access.ts'
import type { Order } from '../../dead-letters/job.ts'
import type { Warning } from '../../dead-letters/preview.ts'
import { UserError } from '../../errors.ts'
import { type DlqCopy, readCopy } from '../../store/dead-letters/dlqs.ts'
import { type Job, readActiveJobs, readJob } from '../../store/dead-letters/jobs.ts'
import type { Context } from '../service.ts'
import type { Selection } from './input.ts'
import type { Place } from './place.ts'
import { queueScan } from './scan.ts'

// Inside the time that one call may take.
const WAIT_FOR_SCAN_MS = 30_000
/** Up to this depth a DLQ is simply read again. Past it, a copy is trusted while its count agrees with the broker's. */
const ALWAYS_REREAD = 1000
const QUEUE_COPY_TRUSTED_MS = 10 * 60_000

function agrees(copy: DlqCopy, { dlq }: Place, { depth }: Survey): boolean {
  const read = dlq.log?.partitions.map(({ id, start }) =>
    Math.max(0, Number(BigInt(copy.readTo[id] ?? 0) - BigInt(start))),
  )
  return depth === (read ? read.reduce((sum, count) => sum + count, 0) : copy.open)
}

/** "All" means all that is in the DLQ now, so a copy that may be behind is brought up to date first. */
export async function refreshCopy(
  context: Context,
  place: Place,
  { select, survey, order }: { select: Selection; survey: Survey; order: Order },
): Promise<Warning[]> {
  const { store, nowMs } = context
  const { copy, dlq, policy } = place
  if (select.ids) return []
  const scanned = copy?.scannedAtMs && copy.fingerprint === policy.fingerprint ? copy : null
  const level = scanned !== null && agrees(scanned, place, survey)
  const everything = Object.entries(select).every(([name, value]) => name === 'all' || !value)
  const trusted =
    level && survey.depth > ALWAYS_REREAD && (dlq.log || nowMs - (scanned.scannedAtMs ?? 0) < QUEUE_COPY_TRUSTED_MS)
  const busy = (await readActiveJobs(store.db, dlq.id)).some(({ kind }) => kind !== 'scan')
  const warnings: Warning[] = []
  if (busy && copy) {
    warnings.push({
      code: 'busy',
      message:
        'Another job is at work on this DLQ. This one chooses from the last scan, waits its turn, and skips what that one sends.',
    })
  } else if (!scanned || (everything ? !trusted : !level && dlq.log)) {
    await awaitScan(context, await queueScan(context, place, survey, order.allowRotation))
  } else if (!level) {
    warnings.push({
      code: 'stale-copy',
      message: 'The DLQ has changed since it was scanned. Scan it again to include what has arrived.',
    })
  }
  const partial = (await readCopy(store.db, dlq.id))?.partial
  return partial
    ? [...warnings, { code: 'partial-copy', message: `This covers only part of the DLQ. ${partial}` }]
    : warnings
}

async function awaitScan({ store, signal }: Context, { id }: Job): Promise<void> {
  for (const untilMs = Date.now() + WAIT_FOR_SCAN_MS; Date.now() < untilMs; await sleep(50, undefined, { signal })) {
    const scan = await readJob(store.db, id)
    if (scan?.state === 'done') return
    if (scan?.state !== 'queued' && scan?.state !== 'running') {
      throw new UserError(
        'conflict',
        `The DLQ has to be scanned first, and the scan (job ${id}) did not finish. ${scan?.reason ?? ''}`.trim(),
      )
    }
  }
  throw new UserError(
    'conflict',
    `The DLQ has to be scanned first. The scan (job ${id}) is under way: ask again when it is done.`,
  )
}
