import { type Muting, muteOf } from './mute.ts'
import { channelsFor, ownerFromName, type Routing } from './routing.ts'
import type { Stepped } from './steps.ts'
import { type Addressed, address, stepThreads, type Thread, type ThreadInput, type Utterance } from './threads.ts'
import type { TrackedAlert } from './tracked.ts'

/** A subject's unresolved alerts and open threads, as stored. */
export interface Standing {
  alerts: TrackedAlert[]
  threads: Thread[]
}

/** By subject id. */
export type Standings = ReadonlyMap<string, Standing>

export interface PlanInput extends Muting {
  /** One source's. */
  standings: Standings
  /** Each subject's alerts after this poll. They are taken one subject at a time, so that little is alive at once. */
  stepped: Iterable<[subjectId: string, alerts: Stepped[]]>
  routing: Routing
  /** The rules that cover any of its flows. Their channels hear when it goes blind. */
  rulesInUse(): string[]
  firstSeenAtMs: number | null
  newId(): string
}

/** What one poll changes. It is stored whole or not at all. */
export interface AlertPlan {
  alerts: TrackedAlert[]
  droppedAlertIds: string[]
  threads: Thread[]
  notices: Addressed[]
  /** What stands once it is stored. */
  standings: Standings
}

// The engine needs this long to tell a stall from a deploy, and a rise from a spike. What it finds by then was already so.
const DIGEST_MS = 240_000
const FIRST_POLLS_MS = 15_000

// An alert whose words alone have changed is stored again at 50 rows a second, and at least once a minute.
const REWRITE = { msPerAlert: 20, atMostMs: 60_000 }

const NOTHING: Standing = { alerts: [], threads: [] }

export function planSource(input: PlanInput): AlertPlan {
  const { routing, newId, nowMs } = input
  const threading: ThreadInput = {
    routing,
    channelsOf: (tracked) => channelsOf(tracked, input),
    digest: digestOf(input),
    newId,
    nowMs,
  }
  const standings = new Map(input.standings)
  const changes = [...changesOf(input, threading)]
  for (const { subjectId, standing } of changes) {
    if (standing.alerts.length + standing.threads.length > 0) standings.set(subjectId, standing)
    else standings.delete(subjectId)
  }
  const said = changes.flatMap((change) => change.said)
  const open = said.length > 0 ? [...standings.values()].flatMap(({ threads }) => threads) : []
  return {
    alerts: changes.flatMap(({ alerts }) => alerts),
    droppedAlertIds: changes.flatMap(({ droppedAlertIds }) => droppedAlertIds),
    threads: changes.flatMap(({ threads }) => threads),
    notices: address(said, open, threading),
    standings,
  }
}

interface Change extends Pick<AlertPlan, 'alerts' | 'droppedAlertIds' | 'threads'> {
  subjectId: string
  standing: Standing
  said: Utterance[]
}

function* changesOf(input: PlanInput, threading: ThreadInput): Generator<Change> {
  const rewriteMs = Math.min((input.standings.size + 1) * REWRITE.msPerAlert, REWRITE.atMostMs)
  for (const [subjectId, stepped] of input.stepped) {
    const last = input.standings.get(subjectId) ?? NOTHING
    const all = stepped.map((each) => track(each, input))
    const { threads: current, threadIds, said } = stepThreads(last.threads, all, threading)
    for (const tracked of all) tracked.threadId = threadIds.get(tracked.id) ?? tracked.threadId

    const alerts = all.filter((tracked) => needsStoring(tracked, withId(last.alerts, tracked.id), rewriteMs))
    const droppedAlertIds = last.alerts.map(({ id }) => id).filter((id) => !withId(all, id))
    const touched = [...alerts.map(({ threadId }) => threadId), ...said.map(({ thread }) => thread.id)]
    const threads = current.filter(({ id, closedAtMs }) => closedAtMs !== null || touched.includes(id))
    if (alerts.length + droppedAlertIds.length + threads.length === 0) continue
    const standing = {
      alerts: replaced(last.alerts, alerts).filter(({ id, alert }) => alert.state !== 'resolved' && withId(all, id)),
      threads: replaced(last.threads, threads).filter(({ closedAtMs }) => closedAtMs === null),
    }
    yield { subjectId, standing, alerts, droppedAlertIds, threads, said }
  }
}

function withId<Item extends { id: string }>(items: Item[], id: string): Item | undefined {
  return items.find((item) => item.id === id)
}

function replaced<Item extends { id: string }>(items: Item[], newer: Item[]): Item[] {
  return [...items.filter(({ id }) => !withId(newer, id)), ...newer]
}

/** Each alert has its own moment in the period, so that those which opened together are not all stored together. */
function needsStoring(tracked: TrackedAlert, last: TrackedAlert | undefined, rewriteMs: number): boolean {
  const period = ({ updatedAtMs, id }: TrackedAlert): number =>
    Math.floor((updatedAtMs + Number.parseInt(id.slice(-6), 16)) / rewriteMs)
  return !last || period(last) !== period(tracked) || stateOf(last) !== stateOf(tracked)
}

function stateOf({ alert, muted, threadId, rule, news, watch }: TrackedAlert): string {
  return JSON.stringify([{ ...alert, reason: null }, muted, threadId, rule, news, watch])
}

function track({ last, rule, ...seen }: Stepped, input: PlanInput): TrackedAlert {
  // A resolved alert stays as it was, though its rule may be gone.
  if (last && seen.alert.state === 'resolved') return { ...last, ...seen, muted: null, updatedAtMs: input.nowMs }
  const tracked: TrackedAlert = {
    id: last?.id ?? input.newId(),
    diagnosis: null,
    slaSeconds: null,
    breachAtMs: null,
    news: [],
    threadId: null,
    ...last,
    ...seen,
    rule: rule?.name ?? null,
    owner: rule?.owner ?? ownerFromName(input.routing.alerting.ownerFrom, seen.subject.names),
    runbook: rule?.runbook ?? null,
    labels: rule?.labels ?? {},
    muted: null,
    updatedAtMs: input.nowMs,
  }
  return { ...tracked, muted: muteOf(tracked, rule, input) }
}

function channelsOf({ alert, rule }: TrackedAlert, { routing, rulesInUse }: PlanInput): string[] {
  const names = alert.kind === 'source-blind' ? [null, ...rulesInUse()] : [rule]
  return names.flatMap((name) => channelsFor(routing, (name && routing.rules.get(name)) || null, alert.severity))
}

/** A page never waits for the digest, and nor does what is known to have gone wrong since the first poll. */
function digestOf({ firstSeenAtMs, nowMs }: PlanInput): ThreadInput['digest'] {
  const startMs = firstSeenAtMs ?? 0
  const includes = ({ alert, newCauseId, stuckSinceMs = startMs }: TrackedAlert): boolean =>
    alert.severity === 'warning' &&
    newCauseId === undefined &&
    alert.sinceMs - startMs <= (alert.kind === 'dlq' ? 0 : DIGEST_MS) &&
    stuckSinceMs - startMs <= FIRST_POLLS_MS
  return { includes, gathering: nowMs >= startMs && nowMs - startMs < DIGEST_MS }
}
