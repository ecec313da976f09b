import { BrokerError } from '../../brokers/broker.ts'
import { messageOf, UserError } from '../../errors.ts'
import { updateCopy } from '../../store/dead-letters/dlqs.ts'
import { type Job, readJob, updateJob } from '../../store/dead-letters/jobs.ts'
import { LeaseLost } from '../../store/leases.ts'
import { pause } from '../loop.ts'
import { runRedrive, settleRedrives } from '../redrive/redrive.ts'
import { runScan } from '../scan/scan.ts'
import { runDiscard, runRestore } from './discard.ts'
import type { Ending } from './jobs.ts'
import { type DlqWorker, type Site, withSite } from './site.ts'
import { runSkip } from './skip.ts'

const RUNNERS = { scan: runScan, redrive: runRedrive, discard: runDiscard, restore: runRestore, skip: runSkip }

// Long enough for a broker to restart.
const WAIT_FOR_BROKER_MS = 5 * 60_000
const TRIES_ON_A_LIVE_BROKER = 4

/** Waits out a broker that is away. Any other failure ends the job, which a person may then resume. */
export async function runPatiently(worker: DlqWorker, { id, order }: Job): Promise<Ending> {
  let trouble = { sinceMs: 0, tries: 0, onLiveBroker: 0, done: -1 }
  for (;;) {
    try {
      return await withSite(worker, order, (site) => runOnce(site, id))
    } catch (error) {
      if (error instanceof LeaseLost) throw error
      if (worker.signal.aborted) return null
      const reason = error instanceof BrokerError ? error.text : messageOf(error)
      if (!(error instanceof BrokerError || error instanceof UserError))
        worker.log.error({ err: error, job: id }, 'A job failed')
      const job = await readJob(worker.store.db, id)
      if (!job || job.stopping) return null
      const done = job.succeeded + job.failed
      if (done > trouble.done) trouble = { sinceMs: performance.now(), tries: 0, onLiveBroker: 0, done }
      const found = await (order.skip
        ? worker.snapshots.findFlow(worker.dlqId)
        : worker.snapshots.findDlq(worker.dlqId))
      if (await brokerAnswers(worker, job)) trouble.onLiveBroker++
      const hopeless =
        error instanceof UserError ||
        (error instanceof BrokerError && ['credentials', 'permission'].includes(error.problem.code)) ||
        (!found && trouble.tries >= TRIES_ON_A_LIVE_BROKER) ||
        trouble.onLiveBroker >= TRIES_ON_A_LIVE_BROKER ||
        performance.now() - trouble.sinceMs > WAIT_FOR_BROKER_MS
      if (hopeless) return { state: 'failed', reason }
      await worker.write((tx) => updateJob(tx, id, { reason: `Trying again. ${reason}` }))
      await pause(Math.min(5000, 1000 * 2 ** trouble.tries++), worker.signal)
    }
  }
}

function brokerAnswers(worker: DlqWorker, { order }: Job): Promise<boolean> {
  return withSite(worker, order, ({ access, address, signal }) => access.survey(address, signal)).then(
    () => true,
    () => false,
  )
}

async function runOnce(site: Site, id: string): Promise<Ending> {
  await settleRedrives(site, id)
  const job = (await readJob(site.store.db, id)) as Job
  const ending = await RUNNERS[job.kind](site, job)
  if ('queue' in site.address) {
    const depth = (await site.access.survey(site.address, site.signal).catch(() => null))?.depth ?? null
    await site.write((tx) => updateCopy(tx, site.dlqId, { depth, depthAtMs: Date.now() }))
  }
  return ending
}
