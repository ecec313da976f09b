import type { RabbitmqAddress } from './rabbitmq.ts'

/** Creates the vhost if it is not there, and gives the user every right on it. */
export async function addVhost(broker: RabbitmqAddress, vhost: string): Promise<void> {
  await manage(broker, 'PUT', ['vhosts', vhost], {})
  await manage(broker, 'PUT', ['permissions', vhost, broker.username], { configure: '.*', write: '.*', read: '.*' })
}

export async function deleteVhost(broker: RabbitmqAddress, vhost: string): Promise<void> {
  await manage(broker, 'DELETE', ['vhosts', vhost])
}

/** As the management API gives it, if it has counted the queue. */
export async function reportedDepth(
  broker: RabbitmqAddress,
  vhost: string,
  queue: string,
): Promise<number | undefined> {
  return JSON.parse(await manage(broker, 'GET', ['queues', vhost, queue])).messages
}

/** The URL that amqplib connects with: credentials and vhost included. */
export function amqpUrlOf(broker: RabbitmqAddress, vhost: string): string {
  const url = new URL(`/${encodeURIComponent(vhost)}`, broker.amqpUrl)
  url.username = encodeURIComponent(broker.username)
  url.password = encodeURIComponent(broker.password)
  return url.href
}

async function manage(broker: RabbitmqAddress, method: string, segments: string[], body?: object): Promise<string> {
  const path = `/api/${segments.map(encodeURIComponent).join('/')}`
  const credentials = Buffer.from(`${broker.username}:${broker.password}`).toString('base64')
  const response = await fetch(broker.managementUrl + path, {
    method,
    headers: { authorization: `Basic ${credentials}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
  const reply = await response.text()
  if (!response.ok) throw new Error(`RabbitMQ answered ${method} ${path} with ${response.status}: ${reply}`)
  return reply
}
