import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../dev/until.ts'
import { kafkaBrokers, uniqueName } from '../support/brokers.ts'
import { messages, startApplications } from '../support/kafka.ts'
import { startLagwise } from '../support/lagwise.ts'
import { startReceiver } from '../support/receivers.ts'

test('a rule pages a webhook once, through an outage and two kill -9s, and resolves', async () => {
  const applications = await startApplications()
  onTestFinished(() => applications.close())
  const [topic, group] = [await applications.topic(), uniqueName('checkout')]
  await applications.commit(group, topic, [0])
  const hook = await startReceiver(() => ({ status: 503 }))
  const lagwise = await startLagwise({
    config: {
      publicUrl: 'https://lagwise.example.com/',
      sources: [{ name: 'events', kafka: { brokers: kafkaBrokers() }, include: [{ topic }] }],
      rules: [
        {
          name: 'checkout',
          match: { group: 'checkout-*' },
          sla: '20s',
          notify: { critical: ['on-call'], warning: [] },
        },
      ],
      channels: [{ name: 'on-call', webhook: { url: hook.url } }],
    },
  })
  onTestFinished(async () => void (await lagwise.stop()))
  const lastPollAt = async () => (await lagwise.api('GET /sources', {})).items[0]?.lastPoll?.at
  const crash = async () => {
    await lagwise.kill()
    await lagwise.restart()
    const before = await lastPollAt()
    await until(async () => (await lastPollAt()) !== before)
  }

  const flow = await until(async () => (await lagwise.api('GET /flows', {})).items[0])
  await applications.send(topic, messages(100))
  await until(() => hook.requests.length > 0)
  await lagwise.kill()
  hook.answer = () => ({ status: 200 })
  await lagwise.restart()
  await until(async () => (await lagwise.api('GET /channels', {})).items[0]?.status === 'ok')
  await crash()
  await until(async () => (await lagwise.api('GET /alerts', { kind: 'sla-breach', state: 'firing' })).total === 1)

  expect(new Set(hook.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1)
  const labels = { rule: 'checkout', flow: `${group} on ${topic}`, severity: 'critical' }
  const generatorURL = `https://lagwise.example.com/flows/${flow.id}`
  expect(hook.taken()).toMatchObject([{ status: 'firing', alerts: [{ labels, generatorURL }] }])

  await applications.commit(group, topic, [100])
  await until(() => hook.taken().length > 1)
  expect(hook.taken()).toMatchObject([{ status: 'firing' }, { status: 'resolved', alerts: [{ labels }] }])
  expect(lagwise.output()).not.toContain('s3cret')
})
