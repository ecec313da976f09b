import { randomBytes } from 'node:crypto'
import { isUneventful, stepFlowAlerts } from '../alerts/flow-alerts.ts'
import { type PlanInput, planSource, type Standings } from '../alerts/plan.ts'
import type { Routing } from '../alerts/routing.ts'
import { coveringRule, expectationsOf } from '../alerts/rules.ts'
import { describeFlowAlerts, end, hold, isOrphaned, type Stepped, stepBlind, stepDlq } from '../alerts/steps.ts'
import { dlqSubject, flowSubject, type TrackedAlert } from '../alerts/tracked.ts'
import { DAY_MS } from '../history/days.ts'
import { orphanedSources, pruneAlerts, readOpenAlerts, writeAlertPlan } from '../store/alerts/alerts.ts'
import { pruneOutbox } from '../store/alerts/outbox.ts'
import { currentRouting } from '../store/alerts/routing.ts'
import { readActiveSilences } from '../store/alerts/silences.ts'
import { readOpenAcknowledgements, readThreads } from '../store/alerts/threads.ts'
import { readDlqFacts } from '../store/dead-letters/dlqs.ts'
import type { SnapshotHead } from '../store/snapshot.ts'
import type { Db } from '../store/store.ts'
import { type LeasedWorker, repeatAlone, type Worker } from './loop.ts'
import type { PolledFlow } from './poll-flows.ts'

export interface Poll {
  head: SnapshotHead
  /** Those that may concern an alert. None when the poll was blind. */
  flows: PolledFlow[]
  nowMs: number
}

type Write = (tx: Db) => Promise<void>

type Step = [subjectId: string, alerts: Stepped[]]

const KEPT_MS = 90 * DAY_MS

/** Carries a source's alerts from one poll to the next. Only the holder of its lease changes them, so they are read once. */
export class SourceAlerts {
  readonly #worker: LeasedWorker
  readonly #source: string
  #standings: Standings | null = null

  constructor(worker: LeasedWorker, source: string) {
    this.#worker = worker
    this.#source = source
  }

  concern({ entry, reading, rule }: PolledFlow): boolean {
    return !this.#standings || this.#standings.has(entry.id) || !isUneventful(reading, expectationsOf(rule))
  }

  /** Stores what a poll means for them, in one transaction with `finish`. */
  async advance(poll: Poll, finish: Write): Promise<void> {
    const { store } = this.#worker
    const { head, nowMs } = poll
    const standings = await this.#take()
    const routing = await currentRouting(store)
    const dlqs = head.blind ? [] : await stepDlqs(store.db, poll, standings, routing)
    const stepped = stepSource(poll, dlqs, standings, routing)
    await this.#store({ standings, stepped, routing, nowMs }, head, finish)
  }

  async endAll(reason: string, nowMs: number): Promise<void> {
    const standings = await this.#take()
    const stepped = standings
      .entries()
      .map(([id, { alerts }]): Step => [id, alerts.flatMap((last) => end(last, reason, nowMs))])
    await this.#store({ standings, stepped, routing: await currentRouting(this.#worker.store), nowMs })
  }

  /** They are held again only once their write is known to have committed. */
  async #take(): Promise<Standings> {
    const { db } = this.#worker.store
    const standings = this.#standings ?? (await readStandings(db, this.#source))
    this.#standings = null
    const acknowledgements = standings.size > 0 ? await readOpenAcknowledgements(db, this.#source) : null
    for (const { threads } of standings.values()) {
      for (const thread of threads) thread.acknowledged = acknowledgements?.get(thread.id) ?? null
    }
    return standings
  }

  async #store(
    step: Pick<PlanInput, 'standings' | 'stepped' | 'routing' | 'nowMs'>,
    head?: SnapshotHead,
    finish?: Write,
  ): Promise<void> {
    const { store, lease } = this.#worker
    const plan = planSource({
      ...step,
      silences: await readActiveSilences(store.db, step.nowMs),
      blind: Boolean(head?.blind),
      rulesInUse: () => [...new Set(head?.flows.flatMap(({ rule }) => rule ?? []))],
      firstSeenAtMs: head?.firstSeenAtMs ?? null,
      newId: () => randomBytes(12).toString('hex'),
    })
    await store.write(async (tx) => {
      await writeAlertPlan(tx, plan)
      await finish?.(tx)
    }, lease)
    this.#standings = plan.standings
  }
}

async function readStandings(db: Db, source: string): Promise<Standings> {
  const alerts = Map.groupBy(await readOpenAlerts(db, source), ({ subject }) => subject.id)
  const threads = Map.groupBy(await readThreads(db, { source }), ({ story }) => story.subject.id)
  const ids = new Set([...alerts.keys(), ...threads.keys()])
  return new Map(ids.values().map((id) => [id, { alerts: alerts.get(id) ?? [], threads: threads.get(id) ?? [] }]))
}

function* stepSource(poll: Poll, dlqs: Step[], standings: Standings, routing: Routing): Generator<Step> {
  const { head, nowMs } = poll
  const unseen = new Map(standings)
  const blind: Step = [head.source, stepBlind(standings.get(head.source)?.alerts[0], head.source, head.blind, nowMs)]
  for (const steps of [[blind], stepFlows(poll, standings), dlqs]) {
    for (const step of steps) if (unseen.delete(step[0]) || step[1].length > 0) yield step
  }
  const retired = new Set(head.flows.filter((flow) => flow.retired).map(({ id }) => id))
  const stepUnseen = (last: TrackedAlert): Stepped[] =>
    head.blind
      ? hold(last, routing.rules.get(last.rule ?? '') ?? null, nowMs)
      : end(last, whyGone(last, retired), nowMs)
  for (const [id, { alerts }] of unseen) yield [id, alerts.flatMap(stepUnseen)]
}

function* stepFlows({ head, flows, nowMs }: Poll, standings: Standings): Generator<Step> {
  for (const { entry, reading, rule } of flows) {
    if (entry.retired) continue
    const stepped: Stepped[] = []
    const kept: TrackedAlert[] = []
    for (const last of standings.get(entry.id)?.alerts ?? []) {
      if (!isOrphaned(last, rule)) kept.push(last)
      else stepped.push(...end(last, `The rule "${last.rule}" was removed, or no longer covers this flow.`, nowMs))
    }
    const alerts = stepFlowAlerts(
      kept.map(({ alert }) => alert),
      reading,
      expectationsOf(rule),
    )
    if (alerts.length > 0) {
      stepped.push(...describeFlowAlerts(kept, alerts, { subject: flowSubject(head.source, entry), reading, rule }))
    }
    yield [entry.id, stepped]
  }
}

async function stepDlqs(db: Db, { head, nowMs }: Poll, standings: Standings, routing: Routing): Promise<Step[]> {
  if (head.dlqs.length === 0) return []
  const known = await readDlqFacts(db, head.dlqs, nowMs)
  const feeders = new Set(head.dlqs.flatMap(({ flowIds }) => flowIds))
  const ruleNames = new Map(head.flows.filter(({ id }) => feeders.has(id)).map(({ id, rule }) => [id, rule]))
  return head.dlqs.map((dlq) => {
    const last = standings.get(dlq.id)?.alerts[0]
    const facts = { open: null, newestCause: null, ...known.get(dlq.id), arrived: dlq.arrived }
    if (!last && !facts.open) return [dlq.id, []]
    const subject = dlqSubject(head.source, dlq)
    // Dead letters belong to whoever answers for the flow that they fell out of.
    const feeding = dlq.flowIds
      .map((id) => routing.rules.get(ruleNames.get(id) ?? ''))
      .find((rule) => rule && !rule.shadow)
    const covering = feeding ?? coveringRule(routing.ruleList, subject.names)
    const rule = covering?.shadow ? null : covering
    return [dlq.id, stepDlq(last, { subject, facts, rule }, routing.alerting.reviewWithin, nowMs)]
  })
}

function whyGone({ subject }: TrackedAlert, retired: ReadonlySet<string>): string {
  if (subject.type === 'dlq') return 'The DLQ is gone from the broker, or is no longer watched.'
  return retired.has(subject.id)
    ? 'The flow was retired.'
    : 'The flow is gone from the broker, or is no longer watched.'
}

export async function tidyAlerts(worker: Worker): Promise<void> {
  await Promise.all([
    repeatAlone(worker, 'resolve-deleted-sources', 2000, (leased) => resolveDeletedSources(leased, Date.now())),
    repeatAlone(worker, 'prune-alerts', 3_600_000, (leased) => pruneAlertsOnce(leased, Date.now())),
  ])
}

/** A deleted source has no more polls to resolve its alerts. */
export async function resolveDeletedSources(worker: LeasedWorker, nowMs: number): Promise<void> {
  for (const source of await orphanedSources(worker.store.db)) {
    await new SourceAlerts(worker, source).endAll(`The source "${source}" was deleted.`, nowMs)
  }
}

export function pruneAlertsOnce({ store, lease }: LeasedWorker, nowMs: number): Promise<void> {
  return store.write(async (tx) => {
    await pruneAlerts(tx, nowMs - KEPT_MS)
    // An incident's days count from its end, and its first page came before that.
    await pruneOutbox(tx, nowMs - KEPT_MS - DAY_MS, nowMs)
  }, lease)
}
