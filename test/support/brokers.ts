import { randomBytes } from 'node:crypto'
import { kafkaFromEnvironment, rabbitmqFromEnvironment } from '../../dev/brokers/environment.ts'
import { createKafkajs } from '../../dev/brokers/kafkajs.ts'
import { addVhost, amqpUrlOf, deleteVhost } from '../../dev/brokers/vhosts.ts'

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

export function kafkajs(brokers = kafkaBrokers()) {
  return createKafkajs(brokers, 'lagwise-test')
}
