import { isPending } from '../../dead-letters/job.ts'
import type { Target } from '../../dead-letters/message.ts'
import { UserError } from '../../errors.ts'
import { walkArchive } from '../../store/dead-letters/archive.ts'
import { PAGE_SIZE, positionsOf, recordOutcomes, walkPages } from '../../store/dead-letters/job-pages.ts'
import type { Job } from '../../store/dead-letters/jobs.ts'
import { verdict } from '../redrive/redrive.ts'
import { selectionFor } from '../redrive/selection.ts'
import { BATCH } from '../scan/scan.ts'
import { createGuard } from './guard.ts'
import type { Ending } from './jobs.ts'
import { isAskedToStop, type Site } from './site.ts'

/** The selection archives each page before it hands it over, so nothing leaves a DLQ that cannot be restored. */
export async function runDiscard(site: Site, job: Job): Promise<Ending> {
  const guard = createGuard(site, job)
  const selection = selectionFor(site, job, guard.progressed)
  if ('topic' in site.address) {
    // A single record cannot be deleted from a log, so there a discard is only our own note of it.
    for await (const page of selection.pending()) {
      if (await isAskedToStop(site, job)) return null
      await selection.record(page.map(({ id }) => ({ id, result: 'sent' })))
    }
    return verdict(site, job.id)
  }
  const { finished } = await site.access.redrive(site.address, {
    ...selection,
    jobId: job.id,
    allowRotation: job.order.allowRotation,
    signal: site.signal,
    prepare: () => ({ drop: true }),
    async allowance() {
      if (await isAskedToStop(site, job)) return 0
      await guard.beforeTaking()
      return BATCH
    },
  })
  await guard.settled()
  return finished ? verdict(site, job.id) : null
}

/** Puts a discard's archive back into its DLQ. After a crash, one block may arrive twice. */
export async function runRestore(site: Site, job: Job): Promise<Ending> {
  const { store, access, address, signal } = site
  if (!access.send) throw new UserError('conflict', 'This kind of source cannot take messages back.')
  const log = 'topic' in address ? await access.describeTarget({ ...address, partition: null }, signal) : null
  // The topic may since have been created again, with fewer.
  const partitions = (log?.exists && log.partitions) || Number.POSITIVE_INFINITY
  for await (const { number, results, letters } of walkPages(store.db, job.id, 0, ['pending'])) {
    const positions = positionsOf(letters)
    for await (const { places, messages } of walkArchive(store.db, job.order.restores ?? '', number)) {
      if (await isAskedToStop(site, job)) return null
      const due = messages
        .map((message, slot) => ({ message, place: places[slot] ?? 0 }))
        .filter(({ place }) => isPending(results[place % PAGE_SIZE]))
      if (due.length === 0) continue
      const sendings = due.map(({ message, place }) => {
        const partition = positions[place % PAGE_SIZE]?.partition ?? 0
        const target: Target = 'topic' in address ? { ...address, partition: partition % partitions } : address
        // With its old timestamp, retention might delete a record again at once.
        return { target, message: message.amqp ? message : { ...message, timestampMs: null } }
      })
      await access.send(sendings, signal)
      await site.write((tx) =>
        recordOutcomes(
          tx,
          job,
          due.map(({ place }) => ({ place, result: 'succeeded' })),
        ),
      )
    }
  }
  return verdict(site, job.id)
}
