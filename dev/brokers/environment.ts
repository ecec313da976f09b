import { type RabbitmqAccess, withCtl } from './rabbitmq.ts'

export function kafkaFromEnvironment(): string[] | undefined {
  const brokers = process.env.LAGWISE_TEST_KAFKA_BROKERS
  return brokers ? brokers.split(',').map((broker) => broker.trim()) : undefined
}

export function rabbitmqFromEnvironment(): RabbitmqAccess | undefined {
  const {
    LAGWISE_TEST_RABBITMQ_MANAGEMENT_URL: managementUrl,
    LAGWISE_TEST_RABBITMQ_AMQP_URL: amqpUrl,
    LAGWISE_TEST_RABBITMQ_USERNAME: username = 'guest',
    LAGWISE_TEST_RABBITMQ_PASSWORD: password = 'guest',
    LAGWISE_TEST_RABBITMQ_CTL: ctlCommand = 'rabbitmqctl',
  } = process.env
  if (!managementUrl && !amqpUrl) return undefined
  if (!managementUrl || !amqpUrl) {
    throw new Error('Set both LAGWISE_TEST_RABBITMQ_MANAGEMENT_URL and LAGWISE_TEST_RABBITMQ_AMQP_URL, or neither')
  }
  return withCtl({ managementUrl, amqpUrl, username, password }, ctlCommand)
}

export function kafkaVariables(brokers: string[]): Record<string, string> {
  return { LAGWISE_TEST_KAFKA_BROKERS: brokers.join(',') }
}

export function rabbitmqVariables(broker: RabbitmqAccess): Record<string, string> {
  return {
    LAGWISE_TEST_RABBITMQ_MANAGEMENT_URL: broker.managementUrl,
    LAGWISE_TEST_RABBITMQ_AMQP_URL: broker.amqpUrl,
    LAGWISE_TEST_RABBITMQ_USERNAME: broker.username,
    LAGWISE_TEST_RABBITMQ_PASSWORD: broker.password,
    LAGWISE_TEST_RABBITMQ_CTL: broker.ctlCommand,
  }
}
