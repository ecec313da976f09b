import { z } from 'zod'
import { nameOf, policyFor } from '../../dead-letters/policy.ts'
import { UserError } from '../../errors.ts'
import { flowName } from '../../lag/name.ts'
import { openCounter, readCopies } from '../../store/dead-letters/dlqs.ts'
import { readActiveJobs, readJobs } from '../../store/dead-letters/jobs.ts'
import { readOldestOpenMs } from '../../store/dead-letters/letters.ts'
import { listDeclared } from '../../store/declarations.ts'
import type { DlqEntry } from '../../store/snapshot.ts'
import type { Snapshot } from '../../store/snapshots.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { kindsAmong } from '../sources/kinds.ts'
import { blindTest } from '../sources/sight.ts'
import { id } from './input.ts'
import { keptCopy, requireDlq, surveyDlq } from './place.ts'
import { type DlqDetailView, type DlqView, dlqDetailView, dlqView } from './view.ts'

async function presentDlqs(context: Context, found: { snapshot: Snapshot; dlq: DlqEntry }[]): Promise<DlqView[]> {
  const { store } = context
  const blindness = await blindTest(context)
  const copies = await readCopies(store.db)
  const count = await openCounter(store.db, copies)
  const jobs = await readActiveJobs(store.db)
  const sources = await listDeclared(store, 'source')
  const kindAt = kindsAmong(sources)
  const settings = new Map(sources.map(({ name, deadLetters }) => [name, deadLetters]))
  const views: DlqView[] = []
  for (const { snapshot, dlq } of found) {
    const { source, lastSeenAtMs } = snapshot.head
    const blind = blindness(snapshot.head)
    const { open, exact } = blind ? { open: null, exact: false } : await count(dlq, lastSeenAtMs ?? 0)
    const copy = keptCopy(copies.get(dlq.id), dlq)
    const policy = copy && policyFor(dlq.address, settings.get(source))
    const queue = 'queue' in dlq.address ? dlq.address : null
    views.push({
      id: dlq.id,
      source,
      kind: kindAt(source, dlq.address),
      name: nameOf(dlq.address),
      vhost: queue?.vhost,
      open,
      openIsExact: exact,
      arrivalsPerSecond: blind ? null : dlq.arrivalsPerSecond,
      evidence: dlq.evidence,
      flows: dlq.flowIds
        .flatMap((flowId) => snapshot.flow(flowId) ?? [])
        .map((flow) => ({ id: flow.id, name: flowName(flow.address) })),
      copy: copy &&
        policy && {
          open: copy.open,
          bytes: copy.bytes,
          scannedAt: timeOf(copy.scannedAtMs),
          partial: copy.partial ?? (copy.scannedAtMs === null ? 'Its first scan has not reached the end.' : null),
          followed: !queue && copy.scannedAtMs !== null,
          expiresAt: policy.followedUnasked ? null : timeOf((copy.askedAtMs ?? 0) + policy.keepCopyMs),
          oldestOpenAt: timeOf(await readOldestOpenMs(store.db, dlq.id)),
        },
      activeJobId: jobs.find(({ dlqId }) => dlqId === dlq.id)?.id ?? null,
    })
  }
  return views
}

export const listDlqs = defineService({
  summary: 'List the DLQs that have been found, fullest first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ source: z.string().optional(), q: z.string().max(1000).optional(), ...paging }),
  output: pageOf(dlqView),
  async run(context, { source, q = '', ...page }) {
    const found = (await context.snapshots.all())
      .filter(({ head }) => !source || head.source === source)
      .flatMap((snapshot) => snapshot.head.dlqs.map((dlq) => ({ snapshot, dlq })))
      .filter(({ dlq }) => nameOf(dlq.address).toLowerCase().includes(q.trim().toLowerCase()))
    const views = await presentDlqs(context, found)
    views.sort((a, b) => (b.open ?? 0.5) - (a.open ?? 0.5) || a.name.localeCompare(b.name) || a.id.localeCompare(b.id))
    return paginate(views, page, (view) => view)
  },
})

export const getDlq = defineService({
  summary: 'One DLQ, and how it can be read now. This takes no message',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id }),
  output: dlqDetailView,
  async run(context, input) {
    const place = await requireDlq(context, input.id)
    const unreachable = (reason: string): DlqDetailView['access'] => ({
      mode: 'unreachable',
      reason,
      guarantee: null,
      warnings: [],
    })
    const { blind } = place.snapshot.head
    const access = blind
      ? unreachable(blind.message)
      : await surveyDlq(context, place).then(
          ({ mode, reason, guarantee, warnings }) => ({ mode, reason, guarantee, warnings }),
          (error: unknown) => (error instanceof UserError ? unreachable(error.message) : Promise.reject(error)),
        )
    const [view] = await presentDlqs(context, [place])
    const { rows: jobs } = await readJobs(
      context.store.db,
      { dlqId: input.id, kind: 'redrive', started: true },
      { skip: 0, take: 1 },
    )
    return { ...(view as DlqView), access, rememberedTarget: jobs[0]?.order.target ?? null }
  },
})
