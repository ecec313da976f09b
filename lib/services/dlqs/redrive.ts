import type { DeadLetterAccess } from '../../brokers/dead-letter-access.ts'
import { type Edit, editProblem } from '../../dead-letters/edit.ts'
import type { Facts } from '../../dead-letters/facts.ts'
import { newOrder, type Order, routeKey, targetOf, withPace } from '../../dead-letters/job.ts'
import type { Message, Target } from '../../dead-letters/message.ts'
import { suggestPace } from '../../dead-letters/pace.ts'
import { nameOf } from '../../dead-letters/policy.ts'
import { emptyTally, lacksPartition, previewRedrive, type SeenTarget, tallyFacts } from '../../dead-letters/preview.ts'
import { UserError } from '../../errors.ts'
import { flowsReading } from '../../store/dead-letters/dlqs.ts'
import { requirePermitted } from '../jobs/permit.ts'
import { presentJob } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { type Context, defineService } from '../service.ts'
import { freezeJob } from './freeze.ts'
import { redriveInput, type Selection } from './input.ts'
import { requireMessage } from './messages.ts'
import { askBroker, type Place, requireDlq, requireReadable } from './place.ts'

// Each costs a request to the broker, and nobody can review more.
const MOST_TARGETS = 200
const MOST_ROUTES = 500

export const previewRedriveJob = defineService({
  summary: 'Preview a re-drive. Its selection is frozen, and nothing is sent until it is started',
  role: 'operator',
  honoursLimits: true,
  input: redriveInput,
  output: jobView,
  status: 201,
  async run(context, { id, select, target = null, allowRotation, skipDuplicates, skipSuperseded, edit, ...pace }) {
    const place = await requireDlq(context, id)
    const { dlq, source } = place
    await requirePermitted(context, 'redrive', { source: source.name, address: dlq.address, target })
    // Whoever re-drives must be told of every group that will see these again, theirs or not.
    const snapshot = place.snapshot.whole ?? place.snapshot
    const original = edit && (await requireEditable(context, place, select, edit))
    const survey = await requireReadable(context, place, allowRotation)
    const order = withPace(
      newOrder({ source: source.name, address: dlq.address, allowRotation, target, edit }),
      pace,
      0,
    )
    const feeders = [
      ...new Set(dlq.flowIds.flatMap((flowId) => snapshot.flow(flowId) ?? []).map(({ address }) => nameOf(address))),
    ]
    const tally = emptyTally()
    const resolve = routeResolver(context, place, order, feeders)

    const job = await freezeJob(context, place, {
      kind: 'redrive',
      order,
      select,
      skipDuplicates,
      skipSuperseded,
      original,
      survey,
      async tally(facts, count) {
        await resolve(facts)
        tallyFacts(tally, facts, count, order)
        if (tally.targets.size > MOST_TARGETS) {
          throw new UserError(
            'invalid',
            `These would go to over ${MOST_TARGETS} targets. Select fewer, or choose one target.`,
          )
        }
      },
      async preview({ total, selection, warnings }) {
        order.targets = [...tally.targets.keys()]
        const seen = await askBroker(context, place, async (access, signal) => {
          const described = new Map<string, SeenTarget>()
          for (const name of order.targets)
            described.set(name, await seeTarget(access, signal, { ...place, snapshot }, name))
          return described
        })
        for (const [name, facts] of seen) if (name === target && lacksPartition(tally, name, facts)) order.byKey = true
        const flows = order.targets.flatMap((name) => flowsReading(snapshot.head, dlq.address, name))
        return previewRedrive(tally, order, {
          selection,
          guarantee: survey.guarantee,
          seen,
          feeders,
          warnings,
          suggested: suggestPace(
            total,
            flows.map((flow) => snapshot.detail(flow).reading),
          ),
        })
      },
    })
    return presentJob(job)
  },
})

async function requireEditable(context: Context, place: Place, { ids = [] }: Selection, edit: Edit): Promise<Message> {
  const [only, another] = ids
  if (only === undefined || another !== undefined)
    throw new UserError('invalid', 'An edit needs exactly one id in `select.ids`.')
  const { message } = await requireMessage(context, place, only)
  const problem = editProblem(message, edit)
  if (problem) throw new UserError('invalid', problem, [{ path: 'edit', message: problem }])
  return message
}

/** Adds to `order.routes` the one queue that an exchange and key lead to. Of several, only one may feed this DLQ. */
function routeResolver(
  context: Context,
  place: Place,
  order: Order,
  feeders: string[],
): (facts: Facts) => Promise<void> {
  const asked = new Set<string>()
  const { address } = order
  return async ({ origin }) => {
    if (order.target || !origin || !('exchange' in origin) || !('vhost' in address)) return
    const key = routeKey(origin)
    if (asked.has(key) || asked.size >= MOST_ROUTES) return
    asked.add(key)
    const bound = await askBroker(context, place, async (access, signal) =>
      access.queuesBound?.(address.vhost, origin.exchange, origin.routingKey, signal),
    )
    const others = bound?.filter((queue) => queue !== address.queue) ?? []
    const [only, another] = others.length > 1 ? others.filter((queue) => feeders.includes(queue)) : others
    if (only && !another) order.routes[key] = only
  }
}

async function seeTarget(
  access: DeadLetterAccess,
  signal: AbortSignal,
  { snapshot, dlq }: Place,
  name: string,
): Promise<SeenTarget> {
  const facts = await access.describeTarget(
    targetOf(null, { address: dlq.address, target: name, routes: {} }) as Target,
    signal,
  )
  const flows = flowsReading(snapshot.head, dlq.address, name)
  const groups = flows.flatMap(({ address }) => ('group' in address ? address.group : []))
  if (!facts.exists) return { exists: false, partitions: null, compacted: false, consumers: null, room: null, groups }
  const members = flows.map((flow) => snapshot.detail(flow).reading.consumers)
  const polled = members.includes(null) ? null : members.reduce<number>((sum, count) => sum + (count ?? 0), 0)
  return { ...facts, consumers: facts.consumers ?? polled, groups }
}
