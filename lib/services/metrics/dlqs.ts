import { openCounter, readCopies } from '../../store/dead-letters/dlqs.ts'
import type { Context } from '../service.ts'
import { blindTest } from '../sources/sight.ts'
import { type Family, family, type Labels, labelsOf, type Value } from './exposition.ts'

export async function dlqFamilies(context: Context, only: string | undefined): Promise<Family[]> {
  const { db } = context.store
  const blind = await blindTest(context)
  const count = await openCounter(db, await readCopies(db))
  const rows: { labels: Labels; open: Value; arrivalsPerSecond: Value }[] = []
  for (const { head } of await context.snapshots.all()) {
    if (blind(head) || (only && head.source !== only)) continue
    for (const dlq of head.dlqs) {
      const { open } = await count(dlq, head.lastSeenAtMs ?? 0)
      rows.push({
        labels: labelsOf({ source: head.source, ...dlq.address }),
        open,
        arrivalsPerSecond: dlq.arrivalsPerSecond,
      })
    }
  }
  return [
    family('lagwise_dlq_open_messages', 'Dead letters not yet dealt with.', rows, (row) => row.open),
    family(
      'lagwise_dlq_arrivals_per_second',
      'Dead letters arriving each second.',
      rows,
      (row) => row.arrivalsPerSecond,
    ),
  ]
}
