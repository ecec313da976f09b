import { RESULT } from '../../dead-letters/job.ts'
import { counted } from '../../dead-letters/preview.ts'
import { valueOrNull } from '../../lag/figure.ts'
import { updateCopy } from '../../store/dead-letters/dlqs.ts'
import { walkPages } from '../../store/dead-letters/job-pages.ts'
import { type Job, readJob, readUnsettledJobs, updateJob } from '../../store/dead-letters/jobs.ts'
import { createGuard } from '../jobs/guard.ts'
import type { Ending } from '../jobs/jobs.ts'
import { isAskedToStop, type Site } from '../jobs/site.ts'
import { pause } from '../loop.ts'
import { createPacer, type Pacer } from './pacer.ts'
import { createLookout } from './returns.ts'
import { selectionFor } from './selection.ts'

/** Why a pass was ended with dead letters still to send. */
type Halt = 'asked' | 'canary' | 'suspicion'

const NOTICE_STOP_MS = 200
const LONGEST_QUEUE_FOR_CANARY_SECONDS = 300
// So that a job that is slowed does not say so only between its batches.
const SLOWED_FOR_MS = 3000

export async function runRedrive(site: Site, job: Job): Promise<Ending> {
  const { signal } = site
  const { id, order } = job
  const guard = createGuard(site, job)
  const pacer = createPacer(site, job)
  const lookout = order.stopOnReturn ? await createLookout(site, job, pacer, guard) : null
  let { watchAt } = order
  let { succeeded, reason: said } = job
  let slowedUntilMs = 0

  const asked = (): Promise<boolean> => isAskedToStop(site, job)
  async function say(reason: string | null): Promise<void> {
    if (reason !== said) await site.write((tx) => updateJob(tx, id, { reason }))
    said = reason
  }

  async function nextBatch(): Promise<number | Halt> {
    for (;;) {
      if (await asked()) return 'asked'
      if (watchAt !== null && succeeded >= watchAt) return 'canary'
      if (await lookout?.suspects(false)) return 'suspicion'
      const { count, waitMs, slowedBy } = await pacer.grant()
      if (slowedBy) slowedUntilMs = performance.now() + SLOWED_FOR_MS
      if (slowedBy) await say(`Going slowly, to keep ${slowedBy} inside its SLA.`)
      else if (performance.now() > slowedUntilMs) await say(null)
      if (count > 0) return Math.min(count, (watchAt ?? Number.POSITIVE_INFINITY) - succeeded)
      await pause(Math.min(Math.ceil(waitMs), NOTICE_STOP_MS), signal)
    }
  }

  async function pass(): Promise<Halt | null> {
    let halt: Halt = 'asked'
    const { finished, guarantee } = await site.access.redrive(site.address, {
      jobId: id,
      allowRotation: order.allowRotation,
      signal,
      ...selectionFor(site, job, async (tx, sent) => {
        await guard.progressed(tx)
        succeeded += sent
        pacer.charge(sent)
      }),
      async allowance() {
        const next = await nextBatch()
        if (typeof next === 'string') halt = next
        else await guard.beforeTaking()
        return typeof next === 'string' ? 0 : next
      },
    })
    await guard.settled()
    await site.write(async (tx) => {
      // One pass without transactions is enough to lose the stronger guarantee.
      if (guarantee === 'at-least-once') await updateJob(tx, id, { guarantee })
      await updateCopy(tx, site.dlqId, { askedAtMs: Date.now() })
    })
    return finished ? null : halt
  }

  /** Gives why the job should stop, as soon as that is known. */
  async function watchCanary(): Promise<string | null> {
    const seconds = await watchSeconds(job, pacer)
    await say(`The canary is out. Watching for ${Math.round(seconds)} s whether it comes back.`)
    for (const untilMs = performance.now() + seconds * 1000; performance.now() < untilMs && !(await asked()); ) {
      const reason = (await lookout?.suspects(true)) && (await lookout?.check(true))
      if (reason) return reason
      await pause(NOTICE_STOP_MS, signal)
    }
    return null
  }

  for (let halt = await pass(); halt; halt = await pass()) {
    const early = halt === 'canary' ? await watchCanary() : null
    const reason = early ?? ((await asked()) ? null : await lookout?.check(halt === 'canary'))
    if (!reason && (await asked())) return null
    if (halt === 'canary' || reason) {
      watchAt = halt === 'canary' ? null : watchAt
      const returnsAccepted = reason ? null : order.returnsAccepted
      await site.write((tx) => updateJob(tx, id, { order: { ...order, watchAt, returnsAccepted } }))
    }
    if (reason) return { state: 'paused', reason }
  }
  return verdict(site, id)
}

/** A canary cannot fail before its turn comes, so the target's backlog is waited out too. */
async function watchSeconds({ order }: Job, pacer: Pacer): Promise<number> {
  const delays = (await pacer.targets()).map(({ reading }) => valueOrNull(reading.figures.projectedDelaySeconds) ?? 0)
  return order.watchSeconds + Math.min(LONGEST_QUEUE_FOR_CANARY_SECONDS, Math.max(0, ...delays))
}

/** A job that has been through its selection and achieved nothing has failed, and says why. */
export async function verdict({ store }: Site, id: string): Promise<Ending> {
  const { succeeded, failed, skipped } = (await readJob(store.db, id)) as Job
  if (failed === 0) return { state: 'done', reason: null }
  const { value: page } = await walkPages(store.db, id, 0, ['failed', 'missing']).next()
  const [first = ''] = page?.reasons.find(([, [at = 0]]) => page.results[at] !== RESULT.skipped) ?? []
  return {
    state: succeeded + skipped > 0 ? 'done' : 'failed',
    reason: `${counted(failed)} failed. The first: ${first}`,
  }
}

/**
 * Records what other jobs on this DLQ committed to Kafka and did not live to store. Until then those records look
 * open, and would be sent again. A queue needs none of this: what was sent from it is no longer in it.
 */
export async function settleRedrives(site: Site, exceptId: string | null): Promise<void> {
  if ('queue' in site.address || site.readOnly) return
  for (const job of await readUnsettledJobs(site.store.db, site.dlqId)) {
    if (job.id === exceptId) continue
    const selection = selectionFor(site, job, async () => {})
    const pass = { jobId: job.id, allowRotation: false, signal: site.signal, allowance: async (): Promise<number> => 0 }
    await site.access.redrive(site.address, { ...pass, ...selection })
    await createGuard(site, job).settled()
  }
}
