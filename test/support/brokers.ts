import { randomBytes } from 'node:crypto'
import { Kafka, logLevel } from 'kafkajs'
import { kafkaFromEnvironment, rabbitmqFromEnvironment } from '../../dev/brokers/environment.ts'
import { addVhost, amqpUrlOf, deleteVhost } from '../../dev/brokers/vhosts.ts'

process.env.KAFKAJS_NO_PARTITIONER_WARNING = '1'

export function kafkaBrokers(): string[] {
  const brokers = kafkaFromEnvironment()
  if (!brokers) throw new Error('This suite needs Kafka: run it with `npm test`, or set LAGWISE_TEST_KAFKA_BROKERS')
  return brokers
}

export function rabbitmq() {
  const broker = rabbitmqFromEnvironment()
  if (!broker) throw new Error('This suite needs RabbitMQ: run it with `npm test`, or set LAGWISE_TEST_RABBITMQ_*')
  return broker
}

/** Suites share their brokers, so every topic, group and vhost gets a name of its own. */
export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`
}

/** A new vhost on which the test user may do everything. Its `amqpUrl` has the credentials and vhost, for amqplib. */
export async function createVhost(name = uniqueName('test'), broker = rabbitmq()) {
  await addVhost(broker, name)
  return { name, amqpUrl: amqpUrlOf(broker, name), remove: () => deleteVhost(broker, name) }
}

/** A quiet kafkajs client, to play the applications that Lagwise watches. */
export function kafkajs(brokers = kafkaBrokers()): Kafka {
  return new Kafka({
    clientId: 'lagwise-test',
    brokers,
    logLevel: logLevel.NOTHING,
    connectionTimeout: 10_000,
    retry: { initialRetryTime: 100, retries: 10 },
  })
}
