import { type Muting, muteOf } from './mute.ts'
import { channelsFor, ownerFromName, type Routing } from './routing.ts'
import type { Stepped } from './steps.ts'
import { type Addressed, stepThreads, type Thread, type ThreadInput } from './threads.ts'
import type { TrackedAlert } from './tracked.ts'

export interface PlanInput extends Muting {
  /** One source's unresolved alerts and open threads, as stored. */
  held: readonly TrackedAlert[]
  threads: readonly Thread[]
  stepped: readonly Stepped[]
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
}

// The engine needs this long to tell a stall from a deploy, and a rise from a spike. What it finds by then was already so.
const DIGEST_MS = 240_000
const FIRST_POLLS_MS = 15_000

// An alert whose words alone have changed is stored again at 50 rows a second, and at least once a minute.
const REWRITE = { msPerAlert: 20, atMostMs: 60_000 }

export function planSource(input: PlanInput): AlertPlan {
  const { held, routing, newId, nowMs } = input
  const alerts = input.stepped.map((stepped) => track(stepped, input))
  const { threads, threadIds, notices } = stepThreads({
    threads: input.threads,
    alerts,
    routing,
    channelsOf: (tracked) => channelsOf(tracked, input),
    digest: digestOf(input),
    newId,
    nowMs,
  })

  const before = new Map(held.map((tracked) => [tracked.id, tracked]))
  const rewriteMs = Math.min(alerts.length * REWRITE.msPerAlert, REWRITE.atMostMs)
  const changed = alerts
    .map((tracked) => ({ ...tracked, threadId: threadIds.get(tracked.id) ?? tracked.threadId }))
    .filter((tracked) => {
      const last = before.get(tracked.id)
      before.delete(tracked.id)
      return !last || Math.abs(nowMs - last.updatedAtMs) >= rewriteMs || stateOf(last) !== stateOf(tracked)
    })
  const touched = new Set([...changed.map(({ threadId }) => threadId), ...notices.map(({ notice }) => notice.threadId)])
  return {
    alerts: changed,
    droppedAlertIds: [...before.keys()],
    threads: threads.filter(({ id, closedAtMs }) => closedAtMs !== null || touched.has(id)),
    notices,
  }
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
  const includes = ({ alert, stuckSinceMs = startMs }: TrackedAlert): boolean =>
    alert.severity === 'warning' &&
    alert.sinceMs - startMs <= (alert.kind === 'dlq' ? 0 : DIGEST_MS) &&
    stuckSinceMs - startMs <= FIRST_POLLS_MS
  return { includes, gathering: nowMs >= startMs && nowMs - startMs < DIGEST_MS }
}
