import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { connect } from 'amqplib'
import { provideRabbitmq } from '../../dev/brokers/index.ts'
import { addVhost, amqpUrlOf, deleteVhost } from '../../dev/brokers/vhosts.ts'
import { type Contest, orderBody, timed } from './contest.ts'

export async function rabbitmqContest(type: 'classic' | 'quorum'): Promise<Contest> {
  const broker = await provideRabbitmq()
  const { managementUrl, amqpUrl, username, password } = broker
  const vhost = `bench-${randomBytes(4).toString('hex')}`
  await addVhost(broker, vhost)
  const connection = await connect(amqpUrlOf(broker, vhost), { noDelay: true })
  const channel = await connection.createConfirmChannel()
  let made = 0

  async function holds(queue: string, count: number): Promise<void> {
    while ((await channel.checkQueue(queue)).messageCount < count) await sleep(25)
  }

  async function shovel(dlq: string, target: string, count: number): Promise<Record<string, number>> {
    const uri = `amqp:///${vhost}`
    const value = { 'src-uri': uri, 'src-queue': dlq, 'dest-uri': uri, 'dest-queue': target, 'src-delete-after': count }
    const move = await timed(async () => {
      const response = await fetch(`${managementUrl}/api/parameters/shovel/${vhost}/${dlq}`, {
        method: 'PUT',
        headers: { authorization: `Basic ${btoa(`${username}:${password}`)}`, 'content-type': 'application/json' },
        body: JSON.stringify({ value: { ...value, 'ack-mode': 'on-confirm', 'src-prefetch-count': 1000 } }),
      })
      assert.ok(response.ok, await response.text())
      await holds(target, count)
    })
    return { move }
  }

  async function oneByOne(dlq: string, target: string): Promise<Record<string, number>> {
    const move = await timed(async () => {
      for (let message = await channel.get(dlq); message; message = await channel.get(dlq)) {
        channel.sendToQueue(target, message.content, message.properties)
        await channel.waitForConfirms()
        channel.ack(message)
      }
    })
    return { move }
  }

  return {
    source: { name: type, rabbitmq: { managementUrl, amqpUrl, username, password }, include: [{ vhost }] },
    async fill(count) {
      const target = `${type}-${made++}`
      const dlq = `${target}.dlq`
      await channel.assertQueue(dlq, { arguments: { 'x-queue-type': type } })
      await channel.assertQueue(target, {
        arguments: { 'x-queue-type': type },
        deadLetterExchange: '',
        deadLetterRoutingKey: dlq,
      })
      // They expire at once, so that the broker itself dead-letters them.
      for (let n = 0; n < count; n++) {
        channel.sendToQueue(target, orderBody(n), { persistent: true, expiration: 1 })
        if (n % 1000 === 999) await channel.waitForConfirms()
      }
      await holds(dlq, count)
      return { dlq, target }
    },
    async clear(dlq, target, count) {
      assert.equal((await channel.deleteQueue(target)).messageCount, count)
      await channel.deleteQueue(dlq)
    },
    rivals: [
      { name: 'Shovel inside the broker', move: shovel },
      { name: 'Get, publish, ack script', share: 0.05, move: oneByOne },
    ],
    async close() {
      await connection.close()
      await deleteVhost(broker, vhost)
      await broker.stop()
    },
  }
}
