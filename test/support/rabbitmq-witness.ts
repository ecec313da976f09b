import { join } from 'node:path'
import { run } from '../../dev/brokers/processes.ts'
import { fromMaven } from './maven.ts'

// The last release that needs no Netty.
const JARS = ['com.rabbitmq:amqp-client:5.26.0', 'org.slf4j:slf4j-api:1.7.36']

/** Empties the queues with RabbitMQ's Java client. Each message needs a number in its header `n`. */
export async function takeWithJava(amqpUrl: string, queues: string[]) {
  const classPath = join(await fromMaven('rabbitmq-client-5.26.0', JARS), '*')
  const program = join(import.meta.dirname, 'rabbitmq-witness.java')
  const output = await run('java', [
    '-XX:+UseSerialGC',
    '-XX:TieredStopAtLevel=1',
    '-cp',
    classPath,
    program,
    amqpUrl,
    ...queues,
  ])
  const messages = output
    .trim()
    .split('\n')
    .map((line) => {
      const [queue, n, body, properties, headers, frame] = line.split(' ')
      return { queue, n: Number(n), read: { body, properties, headers }, frame: Buffer.from(frame!, 'hex') }
    })
  return queues.map((name) => messages.filter(({ queue }) => queue === name).sort((a, b) => a.n - b.n))
}
