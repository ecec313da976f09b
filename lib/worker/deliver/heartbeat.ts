import { postJson } from '../../channels/http.ts'
import { durationSeconds } from '../../config/duration.ts'
import { readChannelHealth } from '../../store/alerts/channel-health.ts'
import { oldestUnsentAtMs } from '../../store/alerts/outbox.ts'
import { readAlerting } from '../../store/alerts/routing.ts'
import { listDeclared } from '../../store/declarations.ts'
import { readSettings } from '../../store/settings.ts'
import { readFinishedPolls } from '../../store/snapshots.ts'
import type { Store } from '../../store/store.ts'
import { repeat, type Worker } from '../loop.ts'

// What a slow broker or a busy store may add to a loop's period.
const SLACK_MS = 60_000
// Longer than a receiver's restart or a storm's gathering.
const UNDELIVERED_MS = 5 * 60_000

/** Calls the heartbeat URL for as long as a page would get through, so that its watcher raises the alarm when not. */
export function beat(worker: Worker, msSinceDeliveryTick: () => number): Promise<void> {
  const { store, log, signal } = worker
  let lastAtMs = Number.NEGATIVE_INFINITY
  let lastProblem: string | null = null
  return repeat(worker, 'heartbeat', 1000, async () => {
    const { heartbeat } = await readAlerting(store)
    if (!heartbeat || performance.now() - lastAtMs < durationSeconds(heartbeat.every) * 1000) return
    if (msSinceDeliveryTick() > SLACK_MS) return
    const problem = await whyNoHeartbeat(store, Date.now())
    if (problem && problem !== lastProblem) log.warn(`The heartbeat is withheld. ${problem}`)
    lastProblem = problem
    if (problem) return
    lastAtMs = performance.now()
    const { result, detail } = await postJson(heartbeat.url, JSON.stringify({ status: 'ok' }), signal)
    if (result !== 'sent' && !signal.aborted) log.warn(`The heartbeat was not taken. ${detail}`)
  })
}

/** A poll is finished only once its alerts are stored, so a fresh one vouches for both. A blind source pages by itself. */
export async function whyNoHeartbeat(store: Store, nowMs: number): Promise<string | null> {
  const { pollIntervalMs } = await readSettings(store.db)
  const polls = await readFinishedPolls(store.db)
  const stale = (await listDeclared(store, 'source')).find(
    ({ name }) => Math.abs(nowMs - (polls.get(name)?.atMs ?? 0)) > 2 * pollIntervalMs + SLACK_MS,
  )
  if (stale) return `The source "${stale.name}" is not being polled.`
  const failing = [...(await readChannelHealth(store.db)).values()].find(
    ({ failingSinceMs }) => nowMs - (failingSinceMs ?? nowMs) > UNDELIVERED_MS,
  )
  if (failing) return `The channel "${failing.channel}" is failing.`
  return nowMs - ((await oldestUnsentAtMs(store.db)) ?? nowMs) > UNDELIVERED_MS ? 'A notification is overdue.' : null
}
