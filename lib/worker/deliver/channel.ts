import { randomUUID } from 'node:crypto'
import { GIVE_UP_MS, nextBatch, retryDelayMs } from '../../alerts/batches.ts'
import type { Notice } from '../../alerts/notice.ts'
import { renewalsFor, STORM } from '../../alerts/threads.ts'
import { LEASE_MS } from '../../channels/alertmanager.ts'
import type { Message, Outcome } from '../../channels/channel.ts'
import { driverOf, send } from '../../channels/drivers.ts'
import { headlineOf } from '../../channels/text.ts'
import type { Channel } from '../../config/channel.ts'
import { readChannelHealth, recordChannelHealth } from '../../store/alerts/channel-health.ts'
import {
  createDelivery,
  type Delivery,
  nextDueDelivery,
  readNotices,
  readQueue,
  readReceivers,
  recordAttempt,
} from '../../store/alerts/outbox.ts'
import { readThreads } from '../../store/alerts/threads.ts'
import { findDeclared } from '../../store/declarations.ts'
import { readSettings } from '../../store/settings.ts'
import type { Db } from '../../store/store.ts'
import { type LeasedWorker, pause, repeat } from '../loop.ts'

/** Sends a channel's messages one by one, until none is due. New ones go first, so a stuck one blocks only its own. */
export async function drainChannel(worker: LeasedWorker, name: string): Promise<void> {
  const { store, signal } = worker
  while (!signal.aborted) {
    // Read afresh for each message, so that a corrected address counts at once.
    const channel = await usableChannel(worker, name, Date.now())
    if (!channel) return
    const delivery =
      (await composeNext(worker, channel, Date.now())) ?? (await nextDueDelivery(store.db, name, Date.now()))
    if (!delivery) return
    await attempt(worker, channel, delivery)
    await pause(driverOf(channel).gapMs, signal)
  }
}

async function usableChannel({ store }: LeasedWorker, name: string, nowMs: number): Promise<Channel | null> {
  const { notBeforeMs, failingSinceMs } = (await readChannelHealth(store.db)).get(name) ?? {}
  // A pause that begins in the future was set before the clock went back.
  const paused = nowMs >= (failingSinceMs ?? 0) && nowMs < (notBeforeMs ?? 0)
  return paused ? null : findDeclared(store, 'channel', name)
}

async function composeNext({ store, lease }: LeasedWorker, channel: Channel, nowMs: number): Promise<Delivery | null> {
  const batch = nextBatch(await readQueue(store.db, channel.name, nowMs - STORM.windowMs), driverOf(channel), nowMs)
  if (!batch) return null
  const notices = latestOfEach(batch.items.map(({ notice }) => notice))
  const delivery: Delivery = {
    id: randomUUID(),
    channel: channel.name,
    sort: batch.sort,
    state: 'queued',
    summary: headlineOf(notices),
    count: notices.length,
    attempts: 0,
    createdAtMs: nowMs,
    lastAttemptAtMs: null,
    nextAttemptAtMs: nowMs,
    detail: null,
  }
  await store.write(
    (tx) =>
      createDelivery(
        tx,
        delivery,
        batch.items.map(({ id }) => id),
      ),
    lease,
  )
  return delivery
}

function latestOfEach(notices: Notice[]): Message['notices'] {
  return [...new Map(notices.map((notice) => [notice.threadId, notice])).values()] as Message['notices']
}

async function attempt(worker: LeasedWorker, channel: Channel, delivery: Delivery): Promise<void> {
  const { store, log, signal } = worker
  const notices = latestOfEach(await readNotices(store.db, delivery.id))
  const { publicUrl } = await readSettings(store.db)
  const outcome = await sendToAll(worker, channel, {
    id: delivery.id,
    channel: channel.name,
    notices,
    publicUrl,
    nowMs: Date.now(),
    owed: delivery.owed,
  })
  // Cut short by a shutdown, which is no fault of the receiver's. The next worker sends it again.
  if (signal.aborted && outcome.result === 'retry') return

  const nowMs = Date.now()
  const attempts = delivery.attempts + 1
  const retry = outcome.result === 'retry' && nowMs - delivery.createdAtMs < GIVE_UP_MS ? outcome : null
  const nextAttemptAtMs = retry && nowMs + retryDelayMs(attempts, retry.pauseMs, Math.random())
  const problem = outcome.result === 'retry' || outcome.result === 'failed' ? outcome.detail : null
  const state = retry ? 'retrying' : problem ? 'failed' : 'sent'
  const owed = problem ? (outcome.owed ?? delivery.owed) : undefined
  const pinned = driverOf(channel).byKey && outcome.result === 'sent' && notices[0].event !== 'resolved'
  const receiver = pinned ? store.vault.seal(JSON.stringify(channel)) : undefined
  if (problem) log.warn({ channel: channel.name, delivery: delivery.id, attempts, state }, problem)
  // Were this given up, the message would still be due, and go out twice a second for as long as the disk is full.
  await insist(worker, `record delivery to ${channel.name}`, async (tx) => {
    await recordAttempt(
      tx,
      { ...delivery, state, attempts, lastAttemptAtMs: nowMs, nextAttemptAtMs, detail: outcome.detail, owed },
      receiver,
    )
    if (outcome.result === 'withheld') return
    const notBeforeMs = retry?.pauseMs === undefined ? null : nextAttemptAtMs
    await recordChannelHealth(tx, channel.name, { problem, partly: outcome.owed !== undefined, notBeforeMs, nowMs })
  })
}

/** Tries a write at least once, and then until it is stored or the worker stops. */
async function insist(worker: LeasedWorker, name: string, change: (tx: Db) => Promise<void>): Promise<void> {
  const stored = new AbortController()
  const write = (): Promise<void> => worker.store.write(change, worker.lease).then(() => stored.abort())
  await write().catch(() =>
    repeat({ ...worker, signal: AbortSignal.any([worker.signal, stored.signal]) }, name, 1000, write),
  )
}

/** A pager drops a resolve that comes under another key than its trigger, so one also goes to the earlier settings. */
async function sendToAll({ store, signal }: LeasedWorker, channel: Channel, message: Message): Promise<Outcome> {
  const { event, key } = message.notices[0]
  if (driverOf(channel).byKey && event === 'resolved') {
    const earlier = new Set(
      (await readReceivers(store.db, channel.name, key)).map((sealed) => store.vault.open(sealed)),
    )
    earlier.delete(JSON.stringify(channel))
    for (const settings of earlier) await send(JSON.parse(settings), message, signal)
  }
  return send(channel, message, signal)
}

/** Sends every open alert again to a receiver that would forget it, and the lately resolved for one that was down. */
export async function renewLeases(worker: LeasedWorker, name: string): Promise<void> {
  const { store, lease, signal } = worker
  const nowMs = Date.now()
  const channel = await usableChannel(worker, name, nowMs)
  if (!channel) return
  const { capacity } = driverOf(channel)
  const { publicUrl } = await readSettings(store.db)
  const all = renewalsFor(await readThreads(store.db, { closedSinceMs: nowMs - LEASE_MS }), name, nowMs)
  for (let from = 0; from < all.length; from += capacity) {
    const notices = all.slice(from, from + capacity) as Message['notices']
    const { result, detail } = await send(
      channel,
      { id: randomUUID(), channel: name, notices, publicUrl, nowMs },
      signal,
    )
    if (signal.aborted) return
    await store.write(
      (tx) => recordChannelHealth(tx, name, { problem: result === 'sent' ? null : detail, nowMs }),
      lease,
    )
    if (result === 'retry') return
  }
}
