import { durationSeconds } from '../config/duration.ts'
import { isFiring } from './advance.ts'
import type { Severity } from './alert.ts'
import { labelsOf, type Notice, type NoticeEvent, type Story, storyOf } from './notice.ts'
import type { Routing } from './routing.ts'
import type { TrackedAlert } from './tracked.ts'

/** A subject's alerts of one severity, from the first that fires to the last that resolves: one incident to a person. */
export interface Thread {
  id: string
  story: Story
  labels: Record<string, string>
  /** The news that it has passed on. */
  heard: string[]
  told: Told[]
  closedAtMs: number | null
  acknowledged: { by: string; atMs: number } | null
}

interface Told {
  channel: string
  revision: string
  key: string
  firstAtMs: number
  lastAtMs: number
  acknowledged?: true
}

export interface Addressed {
  channel: string
  notice: Notice
}

export interface ThreadInput {
  routing: Routing
  channelsOf(alert: TrackedAlert): string[]
  /** The alerts that were already so at first connection, and whether more of them may yet fire. */
  digest: { includes(alert: TrackedAlert): boolean; gathering: boolean }
  newId(): string
  nowMs: number
}

export interface ThreadPlan {
  /** Those that were open, and the new ones. */
  threads: Thread[]
  /** By alert id. */
  threadIds: Map<string, string>
  said: Utterance[]
}

export interface Utterance {
  thread: Thread
  told: Told
  event: NoticeEvent
}

/** More than this many incidents that open within the window are a storm, and one incident to a pager. */
export const STORM = { size: 5, windowMs: 120_000 }

const HEARD_LIMIT = 20

/** Takes one subject's open threads, and its alerts that are unresolved or have just resolved. */
export function stepThreads(open: readonly Thread[], alerts: TrackedAlert[], input: ThreadInput): ThreadPlan {
  const threads: Thread[] = []
  const threadIds = new Map<string, string>()
  const said: Utterance[] = []
  const live = alerts.filter(({ alert, muted }) => isFiring(alert) && muted?.by !== 'shadow')
  let paged: Told[] = []
  for (const severity of ['critical', 'warning'] satisfies Severity[]) {
    const last = open.find(({ story }) => story.severity === severity)
    const members = live.filter(({ alert }) => alert.severity === severity)
    const thread = members.length > 0 ? gather(last, members, input) : last && structuredClone(last)
    if (!thread) continue
    threads.push(thread)
    for (const { id } of members) threadIds.set(id, thread.id)
    if (members.length > 0) said.push(...speak(thread, members, paged, input))
    // A warning that has grown into a page is not over, so it ends with the page.
    else if (severity === 'critical' || live.length === 0) said.push(...close(thread, alerts, input.nowMs))
    if (thread.closedAtMs === null) paged = thread.told
  }
  return { threads, threadIds, said }
}

function gather(last: Thread | undefined, members: TrackedAlert[], { newId }: ThreadInput): Thread {
  const sinceMs = last?.story.sinceMs ?? Math.min(...members.map(({ alert }) => alert.sinceMs))
  const audible = members.filter(({ muted }) => !muted)
  const telling = (audible.length > 0 ? audible : members) as [TrackedAlert]
  const story = storyOf(telling, sinceMs)
  const labels = last?.told.length ? last.labels : labelsOf(story, telling[0].labels)
  const told = last?.told.map((each) => ({ ...each })) ?? []
  return { id: last?.id ?? newId(), heard: [], closedAtMs: null, acknowledged: null, ...last, story, labels, told }
}

/** Whoever was told of it hears of its end, muted or not: a pager would otherwise keep it open for ever. */
function close(thread: Thread, alerts: TrackedAlert[], nowMs: number): Utterance[] {
  const ended = alerts.find(({ threadId }) => threadId === thread.id) ?? alerts[0]
  const reason = ended?.muted?.by === 'shadow' && isFiring(ended.alert) ? ended.muted.reason : ended?.alert.reason
  thread.closedAtMs = nowMs
  thread.story = { ...thread.story, breachAtMs: null, reasons: reason ? [reason] : [] }
  return thread.told.map((told) => ({ thread, told, event: 'resolved' }))
}

function speak(thread: Thread, members: TrackedAlert[], paged: Told[], input: ThreadInput): Utterance[] {
  const { routing, digest, nowMs } = input
  const said: Utterance[] = []
  for (const told of thread.acknowledged ? thread.told : []) {
    if (!told.acknowledged && told.key === thread.id && routing.channels.get(told.channel)?.pagesOnly) {
      told.acknowledged = true
      said.push({ thread, told, event: 'acknowledged' })
    }
  }

  const audible = members.filter(({ alert, muted }) => alert.state === 'firing' && !muted)
  const inDigest = audible.every(digest.includes)
  if (audible.length === 0 || (inDigest && digest.gathering)) return said

  const news = [...new Set(audible.flatMap((alert) => alert.news))].filter((key) => !thread.heard.includes(key))
  thread.heard = [...thread.heard, ...news].slice(-HEARD_LIMIT)
  const repeatMs = durationSeconds(routing.alerting.repeatEvery) * 1000
  const repeats = thread.story.severity === 'critical' && !thread.acknowledged
  for (const channel of new Set(audible.flatMap(input.channelsOf))) {
    if (paged.some((told) => told.channel === channel)) continue
    const revision = routing.channels.get(channel)?.revision ?? ''
    const known = thread.told.find((each) => each.channel === channel)
    let event: NoticeEvent
    if (known?.revision !== revision) event = inDigest ? 'digest' : 'firing'
    else if (news.length > 0) event = 'update'
    else if (repeats && nowMs - known.lastAtMs >= repeatMs) event = 'reminder'
    else continue
    const told = known ?? { channel, revision, key: '', firstAtMs: nowMs, lastAtMs: nowMs }
    if (!known) thread.told.push(told)
    said.push({ thread, told: Object.assign(told, { revision, lastAtMs: nowMs }), event })
  }
  return said
}

/** Gives each newly told thread its key, which takes a view of all of a source's open ones, and writes the notices. */
export function address(said: Utterance[], threads: Thread[], { newId, routing, nowMs }: ThreadInput): Addressed[] {
  const open = threads.flatMap((thread) => thread.told.map((told) => ({ thread, told })))
  const recent = open.filter(({ told }) => nowMs - told.firstAtMs < STORM.windowMs)
  for (const peers of Map.groupBy(recent, ({ thread, told }) => `${thread.story.severity} ${told.channel}`).values()) {
    const raging = peers.find(({ thread, told }) => told.key !== '' && told.key !== thread.id)
    const stormKey = peers.length > STORM.size ? (raging?.told.key ?? newId()) : null
    for (const { thread, told } of peers) told.key ||= stormKey ?? thread.id
  }
  const sharing = Map.groupBy(open, ({ told }) => `${told.key} ${told.channel}`)
  return said
    .filter(({ told }) => routing.channels.has(told.channel))
    .map(({ thread, told, event }) => ({
      channel: told.channel,
      notice: {
        ...noticeOf(thread, told, event, nowMs),
        openWithKey: sharing.get(`${told.key} ${told.channel}`)?.length ?? 0,
      },
    }))
}

function noticeOf({ id, labels, story, closedAtMs }: Thread, { key }: Told, event: NoticeEvent, atMs: number): Notice {
  return { event, atMs, threadId: id, labels, story, key, openWithKey: closedAtMs === null ? 1 : 0 }
}

/** Each thread that a channel was told of, as it stands. Of those with the same labels only the latest counts. */
export function renewalsFor(threads: readonly Thread[], channel: string, nowMs: number): Notice[] {
  const byLabels = new Map<string, Notice>()
  for (const thread of threads.toSorted(
    (a, b) => (a.closedAtMs ?? Number.MAX_VALUE) - (b.closedAtMs ?? Number.MAX_VALUE),
  )) {
    const told = thread.told.find((each) => each.channel === channel)
    const event = thread.closedAtMs === null ? 'firing' : 'resolved'
    if (told) byLabels.set(JSON.stringify(thread.labels), noticeOf(thread, told, event, thread.closedAtMs ?? nowMs))
  }
  return [...byLabels.values()]
}
