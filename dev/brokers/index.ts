import { kafkaFromEnvironment, kafkaVariables, rabbitmqFromEnvironment, rabbitmqVariables } from './environment.ts'
import { type KafkaOptions, startKafka } from './kafka.ts'
import { startPostgres } from './postgres.ts'
import { type RabbitmqAccess, type RabbitmqOptions, startRabbitmq } from './rabbitmq.ts'
import { BrokerUnavailableError } from './unavailable.ts'

export { BrokerUnavailableError }

export interface Provided {
  /** The environment variables that hand it on to another process. */
  variables: Record<string, string>
  /** Stops what was started here. A broker named in the environment is left running. */
  stop(): Promise<void>
}

/** The Kafka named in the environment, or else a new one with these options. */
export async function provideKafka(options?: KafkaOptions): Promise<Provided & { brokers: string[] }> {
  const given = kafkaFromEnvironment()
  const { brokers, stop } = given ? { brokers: given, stop: leaveRunning } : await startKafka(options)
  return { brokers, variables: kafkaVariables(brokers), stop }
}

/** The RabbitMQ named in the environment, or else a new one with these options. */
export async function provideRabbitmq(options?: RabbitmqOptions): Promise<Provided & RabbitmqAccess> {
  const given = rabbitmqFromEnvironment()
  const broker = given ? { ...given, stop: leaveRunning } : await startRabbitmq(options)
  return { ...broker, variables: rabbitmqVariables(broker) }
}

/** The PostgreSQL named in the environment, or else a new one. */
export async function providePostgres(): Promise<Provided & { url: string }> {
  const given = process.env.LAGWISE_TEST_POSTGRES_URL
  const { url, stop } = given ? { url: given, stop: leaveRunning } : await startPostgres()
  return { url, variables: { LAGWISE_TEST_POSTGRES_URL: url }, stop }
}

/** Whichever of the brokers and the database this machine can provide, and why not the others. */
export async function provideAvailable(): Promise<Provided & { missing: BrokerUnavailableError[] }> {
  const results = await Promise.allSettled([provideKafka(), provideRabbitmq(), providePostgres()])
  const provided = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []))

  async function stop(): Promise<void> {
    await Promise.all(provided.map((broker) => broker.stop()))
  }

  const unexpected = errors.find((error) => !(error instanceof BrokerUnavailableError))
  if (unexpected) {
    await stop()
    throw unexpected
  }
  return { variables: Object.assign({}, ...provided.map((broker) => broker.variables)), missing: errors, stop }
}

async function leaveRunning(): Promise<void> {}
