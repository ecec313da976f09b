import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { labelsOf, type Notice, type Story } from '../../alerts/notice.ts'
import type { Message } from '../../channels/channel.ts'
import { driverOf, send } from '../../channels/drivers.ts'
import { headlineOf } from '../../channels/text.ts'
import { recordChannelHealth } from '../../store/alerts/channel-health.ts'
import { createDelivery, type Delivery } from '../../store/alerts/outbox.ts'
import { readSettings } from '../../store/settings.ts'
import { requireDeclared } from '../declare.ts'
import { defineService } from '../service.ts'
import { presentDelivery } from './list.ts'
import { deliveryView } from './view.ts'

function testNotice(channel: string, actor: string, nowMs: number): Notice {
  const id = randomUUID()
  const story: Story = {
    subject: { type: 'source', id, name: `A test of "${channel}"`, names: { source: 'lagwise' } },
    kind: 'test',
    // A page, since what is worth testing is whether one would wake anybody.
    severity: 'critical',
    title: `A test of "${channel}"`,
    reasons: [`${actor} sent this from Lagwise. Nothing is wrong.`],
    sinceMs: nowMs,
    breachAtMs: null,
    diagnosis: null,
    rule: null,
    owner: null,
    runbook: null,
  }
  return { event: 'firing', atMs: nowMs, threadId: id, key: id, openWithKey: 0, labels: labelsOf(story, {}), story }
}

export const testChannel = defineService({
  summary: 'Send a test message now, and say what the receiver answered',
  role: 'admin',
  input: z.object({ name: z.string() }),
  output: deliveryView,
  async run(context, { name }) {
    const { store, actor, nowMs } = context
    const channel = await requireDeclared(store, 'channel', name)
    const { publicUrl } = await readSettings(store.db)
    const notice = testNotice(name, actor.name, nowMs)
    const message: Message = { id: randomUUID(), channel: name, notices: [notice], publicUrl, nowMs }
    // Seen through even if the caller leaves, or a pager would keep it open. Each send has its own deadline.
    const { signal } = new AbortController()
    const { result, detail, owed } = await send(channel, message, signal)
    if (result === 'sent' && driverOf(channel).staysOpen) {
      await send(channel, { ...message, id: randomUUID(), notices: [{ ...notice, event: 'resolved' }] }, signal)
    }

    const delivery: Delivery = {
      id: message.id,
      channel: name,
      sort: 'test',
      state: result === 'sent' ? 'sent' : 'failed',
      summary: headlineOf(message.notices),
      count: 1,
      attempts: 1,
      createdAtMs: nowMs,
      lastAttemptAtMs: nowMs,
      nextAttemptAtMs: null,
      detail,
    }
    await context.change({ action: 'channel.test', subject: name }, async (tx) => {
      await createDelivery(tx, delivery, [])
      await recordChannelHealth(tx, name, {
        problem: result === 'sent' ? null : detail,
        partly: owed !== undefined,
        nowMs,
      })
    })
    return presentDelivery(delivery)
  },
})
