/** The machine lacks something that a broker needs. A broker that is there but fails to start is an ordinary error. */
export class BrokerUnavailableError extends Error {
  override readonly name = 'BrokerUnavailableError'
  readonly broker: 'Kafka' | 'RabbitMQ' | 'PostgreSQL'

  constructor(broker: 'Kafka' | 'RabbitMQ' | 'PostgreSQL', remedy: string) {
    super(`${broker} is not available: ${remedy}`)
    this.broker = broker
  }
}
