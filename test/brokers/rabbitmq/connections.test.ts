import { getEventListeners } from 'node:events'
import { expect, test } from 'vitest'
import { connectAmqp } from '../../../lib/brokers/rabbitmq/client/amqp.ts'
import { rabbitmqSettings } from '../../../lib/brokers/rabbitmq/settings.ts'
import { rabbitmq } from '../../support/brokers.ts'

test("a connection that is closed or refused is not kept alive by its job's signal", async () => {
  const { managementUrl, amqpUrl, username, password } = rabbitmq()
  const settings = rabbitmqSettings.parse({ managementUrl, amqpUrl, username, password })
  const { signal } = new AbortController()
  await (await connectAmqp(settings, '/', signal)).close()
  await expect(connectAmqp({ ...settings, password: 'wrong' }, '/', signal)).rejects.toThrow('refused')
  await expect.poll(() => getEventListeners(signal, 'abort'), { timeout: 5000 }).toEqual([])
})
