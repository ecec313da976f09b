import { randomBytes } from 'node:crypto'
import { stepFlowAlerts } from '../alerts/flow-alerts.ts'
import { planSource } from '../alerts/plan.ts'
import type { Routing } from '../alerts/routing.ts'
import { coveringRule, expectationsOf } from '../alerts/rules.ts'
import { describeFlowAlerts, end, hold, isOrphaned, type Stepped, stepBlind, stepDlq } from '../alerts/steps.ts'
import { dlqSubject, flowSubject, type TrackedAlert } from '../alerts/tracked.ts'
import type { Rule } from '../config/rule.ts'
import type { Reading } from '../lag/reading.ts'
import { currentRouting } from '../store/alert-routing.ts'
import { readThreads } from '../store/alert-threads.ts'
import { orphanedSources, pruneAlerts, readOpenAlerts, writeAlertPlan } from '../store/alerts.ts'
import { readDlqFacts } from '../store/dlqs.ts'
import { pruneOutbox } from '../store/outbox.ts'
import { readActiveSilences } from '../store/silences.ts'
import type { FlowEntry, SnapshotHead } from '../store/snapshot.ts'
import type { Db, Store } from '../store/store.ts'
import { type LeasedWorker, repeatAlone, type Worker } from './loop.ts'

export interface Poll {
  head: SnapshotHead
  /** Empty when the poll was blind. */
  flows: { entry: FlowEntry; reading: Reading; rule: Rule | null }[]
  nowMs: number
}

type Write = (tx: Db) => Promise<void>

/** A source's unresolved alerts by subject. Each step takes its own out, so what is left has lost its subject. */
type Unclaimed = Map<string, TrackedAlert[]>

const DAY_MS = 86_400_000
const KEPT = { alertsMs: 90 * DAY_MS, deliveriesMs: 30 * DAY_MS }

/** Works out what a poll means for its source's alerts. The poll runs the write, under its lease. */
export async function planAlerts({ store }: Pick<Worker, 'store'>, poll: Poll): Promise<Write> {
  const { head, nowMs } = poll
  const held = await readOpenAlerts(store.db, head.source)
  const routing = await currentRouting(store)
  const unclaimed: Unclaimed = Map.groupBy(held, ({ subject }) => subject.id)
  const blind = stepBlind(claim(unclaimed, head.source)[0], head.source, head.blind, nowMs)
  const seen = head.blind
    ? []
    : [...stepFlows(poll, unclaimed), ...(await stepDlqs(store.db, poll, unclaimed, routing))]
  const unseen = [...unclaimed.values()].flat().flatMap((last) => {
    if (head.blind) return hold(last, routing.rules.get(last.rule ?? '') ?? null, nowMs)
    return end(last, whyGone(last, head), nowMs)
  })
  return plan(store, { source: head.source, head, held, stepped: [...blind, ...seen, ...unseen], routing, nowMs })
}

function claim(unclaimed: Unclaimed, subjectId: string): TrackedAlert[] {
  const held = unclaimed.get(subjectId) ?? []
  unclaimed.delete(subjectId)
  return held
}

function stepFlows({ head, flows, nowMs }: Poll, unclaimed: Unclaimed): Stepped[] {
  const stepped: Stepped[] = []
  for (const { entry, reading, rule } of flows) {
    if (entry.retired) continue
    const kept: TrackedAlert[] = []
    for (const last of claim(unclaimed, entry.id)) {
      if (!isOrphaned(last, rule)) kept.push(last)
      else stepped.push(...end(last, `The rule "${last.rule}" was removed, or no longer covers this flow.`, nowMs))
    }
    const alerts = stepFlowAlerts(
      kept.map(({ alert }) => alert),
      reading,
      expectationsOf(rule),
    )
    if (alerts.length === 0) continue
    stepped.push(...describeFlowAlerts(kept, alerts, { subject: flowSubject(head.source, entry), reading, rule }))
  }
  return stepped
}

async function stepDlqs(db: Db, { head, nowMs }: Poll, unclaimed: Unclaimed, routing: Routing): Promise<Stepped[]> {
  if (head.dlqs.length === 0) return []
  const known = await readDlqFacts(db, head.dlqs, nowMs)
  const feeders = new Set(head.dlqs.flatMap(({ flowIds }) => flowIds))
  const ruleNames = new Map(head.flows.filter(({ id }) => feeders.has(id)).map(({ id, rule }) => [id, rule]))
  return head.dlqs.flatMap((dlq) => {
    const [last] = claim(unclaimed, dlq.id)
    const facts = { open: null, newestCause: null, ...known.get(dlq.id), arrived: dlq.arrived }
    if (!last && !facts.open) return []
    const subject = dlqSubject(head.source, dlq)
    // Dead letters belong to whoever answers for the flow that they fell out of.
    const feeding = dlq.flowIds
      .map((id) => routing.rules.get(ruleNames.get(id) ?? ''))
      .find((rule) => rule && !rule.shadow)
    const covering = feeding ?? coveringRule(routing.ruleList, subject.names)
    const rule = covering?.shadow ? null : covering
    return stepDlq(last, { subject, facts, rule }, routing.alerting.reviewWithin, nowMs)
  })
}

function whyGone({ subject }: TrackedAlert, head: SnapshotHead): string {
  if (subject.type === 'dlq') return 'The DLQ is gone from the broker, or is no longer watched.'
  const retired = head.flows.some(({ id, retired }) => retired && id === subject.id)
  return retired ? 'The flow was retired.' : 'The flow is gone from the broker, or is no longer watched.'
}

async function plan(
  { db }: Store,
  step: {
    source: string
    head?: SnapshotHead
    held: TrackedAlert[]
    stepped: Stepped[]
    routing: Routing
    nowMs: number
  },
): Promise<Write> {
  const { source, head, ...rest } = step
  if (step.held.length + step.stepped.length === 0) return async () => {}
  const planned = planSource({
    ...rest,
    threads: await readThreads(db, { source }),
    silences: await readActiveSilences(db, step.nowMs),
    blind: Boolean(head?.blind),
    rulesInUse: () => [...new Set(head?.flows.flatMap(({ rule }) => rule ?? []))],
    firstSeenAtMs: head?.firstSeenAtMs ?? null,
    newId: () => randomBytes(12).toString('hex'),
  })
  return (tx) => writeAlertPlan(tx, planned)
}

export async function tidyAlerts(worker: Worker): Promise<void> {
  await Promise.all([
    repeatAlone(worker, 'resolve-deleted-sources', 2000, (leased) => resolveDeletedSources(leased, Date.now())),
    repeatAlone(worker, 'prune-alerts', 3_600_000, (leased) => pruneAlertsOnce(leased, Date.now())),
  ])
}

/** A deleted source has no more polls to resolve its alerts. */
export async function resolveDeletedSources({ store, lease }: LeasedWorker, nowMs: number): Promise<void> {
  for (const source of await orphanedSources(store.db)) {
    const held = await readOpenAlerts(store.db, source)
    const stepped = held.flatMap((last) => end(last, `The source "${source}" was deleted.`, nowMs))
    await store.write(await plan(store, { source, held, stepped, routing: await currentRouting(store), nowMs }), lease)
  }
}

export function pruneAlertsOnce({ store, lease }: LeasedWorker, nowMs: number): Promise<void> {
  return store.write(async (tx) => {
    await pruneAlerts(tx, nowMs - KEPT.alertsMs)
    await pruneOutbox(tx, nowMs - KEPT.deliveriesMs)
  }, lease)
}
