import { expect, test } from 'vitest'
import type { Management } from '../../../lib/brokers/rabbitmq/client/management.ts'
import { poller } from '../../../lib/brokers/rabbitmq/watch/poll.ts'

test.for([[{ x: 'orders', messages: 5 }], [{ name: 'orders' }], [null]])(
  'a list of queues that are not named blinds the source, and does not read as their deletion: %j',
  async (rows) => {
    const api = {
      url: 'http://rabbitmq',
      list: async ([path]: string[]) => (path === 'queues' ? rows : []),
      find: async () => ({ rabbitmq_version: '4.2.0' }),
    } as unknown as Management
    await expect(poller(api, { admits: () => true })(new AbortController().signal)).rejects.toMatchObject({
      problem: { code: 'wrong-service' },
    })
  },
)
