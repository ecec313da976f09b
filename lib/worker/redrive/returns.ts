import { returnsToStop } from '../../dead-letters/pace.ts'
import { formatCount } from '../../lag/words.ts'
import { readCopy } from '../../store/dead-letters/dlqs.ts'
import { type Job, readJob, updateJob } from '../../store/dead-letters/jobs.ts'
import type { Guard } from '../jobs/guard.ts'
import { isAskedToStop, type Site } from '../jobs/site.ts'
import { type ReadEnd, readIntoCopy } from '../scan/scan.ts'
import type { Pacer } from './pacer.ts'

/**
 * Notices re-driven messages that come back. The DLQ's depth, net of what we took, only raises the suspicion, since
 * new failures raise it too. Reading the DLQ then tells which carry this job's stamp.
 */
export interface Lookout {
  /** Cheap enough to ask before each batch. */
  suspects(inCanary: boolean): Promise<boolean>
  /** Between passes. Gives why the job should stop, or null. After a canary, a single return is enough. */
  check(afterCanary: boolean): Promise<string | null>
}

const LOOK_EVERY_MS = 2000
// A queue's depth may not yet show our latest acknowledgements.
const ACK_LAG_MS = 1000

export async function createLookout(site: Site, job: Job, pacer: Pacer, guard: Guard): Promise<Lookout> {
  const { store, access, address, signal } = site
  const queue = 'queue' in address
  const depth = async (): Promise<number> => (await access.survey(address, signal)).depth
  const baseline = async (): Promise<{ depth: number; sent: number }> => ({
    // A queue's count may not yet show what a scan has just met.
    depth: Math.max(await depth(), (queue && (await readCopy(store.db, site.dlqId))?.open) || 0),
    sent: pacer.sentBy(Date.now()),
  })
  const cameBack = async (): Promise<number> => (await readJob(store.db, job.id))?.cameBack ?? 0

  async function read(): Promise<ReadEnd> {
    const end = await readIntoCopy(site, {
      jobId: job.id,
      allowRotation: job.order.allowRotation,
      async goOn() {
        await guard.beforeTaking()
        return !(await isAskedToStop(site, job))
      },
      progressed: guard.progressed,
    })
    await guard.settled()
    return end
  }

  // Messages go on coming back after a job has stopped. Whoever resumes it accepts those too.
  if (job.order.returnsAccepted === null && !(await read()).stopped) {
    job.order.returnsAccepted = await cameBack()
    await site.write((tx) => updateJob(tx, job.id, { order: job.order }))
  }
  let base = await baseline()
  // Null until a pass asks for its first batch: one that is slow to begin would otherwise be halted before it sent any.
  let lookedAtMs: number | null = null
  // Reading a queue is costly, so each false alarm doubles what it takes to raise the next.
  let falseAlarms = 0
  // What came back before this run began is already in its baseline.
  const resumedInCanary = job.order.watchAt !== null && job.succeeded > 0

  const arrivals = async (lagMs: number): Promise<number> =>
    (await depth()) - base.depth + (queue ? Math.max(0, pacer.sentBy(Date.now() - lagMs) - base.sent) : 0)

  return {
    async suspects(inCanary) {
      lookedAtMs ??= performance.now()
      if (performance.now() - lookedAtMs < LOOK_EVERY_MS) return false
      lookedAtMs = performance.now()
      const arrived = await arrivals(ACK_LAG_MS)
      const enough = inCanary ? 1 : returnsToStop(pacer.sentBy(Date.now()))
      return queue ? arrived >= enough * 2 ** falseAlarms : arrived !== 0
    },
    async check(afterCanary) {
      lookedAtMs = null
      const arrived = await arrivals(0)
      const mayBeInBaseline = resumedInCanary || (afterCanary && falseAlarms > 0)
      if (queue && arrived <= 0 && !mayBeInBaseline) return null
      const { stopped, missedTail } = await read()
      if (stopped) return null
      const stamped = (await cameBack()) - (job.order.returnsAccepted ?? 0)
      const sent = job.succeeded + pacer.sentBy(Date.now())
      const enough = afterCanary ? 1 : returnsToStop(sent)
      const advice = 'Fix the cause and resume, or cancel.'
      if (stamped >= enough) return `${formatCount(stamped)} of the messages sent came back to the DLQ. ${advice}`
      if (missedTail && arrived >= enough) {
        return `${formatCount(arrived)} messages reached the DLQ meanwhile, too far down to read, and may be the ones sent. ${advice}`
      }
      if (stamped === 0) falseAlarms++
      base = await baseline()
      return null
    },
  }
}
