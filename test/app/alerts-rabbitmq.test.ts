import { connect } from 'amqplib'
import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../dev/until.ts'
import { createVhost, rabbitmq } from '../support/brokers.ts'
import { startInProcess } from '../support/lagwise.ts'
import { startSlack } from '../support/receivers.ts'

test('a rejected message is a warning in Slack, with no rule and no route', async () => {
  const vhost = await createVhost()
  onTestFinished(() => vhost.remove())
  const connection = await connect(vhost.amqpUrl)
  onTestFinished(() => connection.close())
  const channel = await connection.createConfirmChannel()
  await channel.assertQueue('<!channel>.dlq')
  await channel.assertQueue('mail', { deadLetterExchange: '', deadLetterRoutingKey: '<!channel>.dlq' })
  const slack = await startSlack()
  const { managementUrl, amqpUrl, username, password } = rabbitmq()
  const { api, stop } = await startInProcess({
    config: {
      sources: [
        { name: 'tasks', rabbitmq: { managementUrl, amqpUrl, username, password }, include: [{ vhost: vhost.name }] },
      ],
      channels: [{ name: 'chat', slack: { url: slack.url } }],
    },
  })
  onTestFinished(stop)
  const dlq = await until(async () => (await api('GET /dlqs', {})).items.find(({ open }) => open === 0))

  channel.sendToQueue('mail', Buffer.from('hello'))
  channel.reject(await until(() => channel.get('mail')), false)
  const { text, blocks } = await until(() => slack.taken()[0])
  expect(text).toBe(`Warning: &lt;!channel&gt;.dlq in ${vhost.name} has dead letters to review`)
  expect(blocks.at(-1).elements[0].text).toContain(`/dlqs/${dlq.id}|`)
  expect((await api('GET /alerts', { dlqId: dlq.id })).items).toMatchObject([
    { kind: 'dlq', reason: '1 dead letter is open.' },
  ])
})
