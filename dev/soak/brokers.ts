import { randomUUID } from 'node:crypto'
import { type KafkaCluster, type KafkaNode, runKafkaJava, startKafka } from '../brokers/kafka.ts'
import { type RabbitmqBroker, startRabbitmq } from '../brokers/rabbitmq.ts'
import { addVhost } from '../brokers/vhosts.ts'
import { type Relay, startRelay } from './proxy.ts'

export const VHOST = 'shop'
const USER = 'lagwise'

/** Lagwise signs in to both through relays. The applications and the witnesses go straight to them. */
export interface Brokers {
  kafka: KafkaCluster
  rabbitmq: RabbitmqBroker
  relays: { kafka: Relay[]; management: Relay; amqp: Relay }
  /** Lagwise's `sources`, with the present password. */
  sources(): object[]
  activeController(): Promise<KafkaNode>
  changePassword(): Promise<void>
  stop(): Promise<void>
}

export async function startBrokers(): Promise<Brokers> {
  let password = randomUUID()
  const kafkaRelays: Relay[] = []
  const [kafka, rabbitmq] = await Promise.all([
    startKafka({
      nodes: 3,
      heapMb: 300,
      listeners: { SASL: 'SASL_PLAINTEXT' },
      async advertise(address: string): Promise<string> {
        const relay = await startRelay(address)
        kafkaRelays.push(relay)
        return relay.address
      },
      formatArgs: ['--add-scram', `SCRAM-SHA-256=[name=${USER},password=${password}]`],
      properties: {
        'default.replication.factor': '3',
        'min.insync.replicas': '2',
        // A busy machine is not to add elections of its own.
        'controller.quorum.fetch.timeout.ms': '6000',
        'listener.name.sasl.sasl.enabled.mechanisms': 'SCRAM-SHA-256',
        'listener.name.sasl.scram-sha-256.sasl.jaas.config':
          'org.apache.kafka.common.security.scram.ScramLoginModule required;',
        // Every connection has to sign in again and again, so a changed password reaches those that are open.
        'listener.name.sasl.scram-sha-256.connections.max.reauth.ms': '15000',
      },
    }),
    startRabbitmq(),
  ])
  await rabbitmq.ctl(['add_user', USER, password])
  await addVhost(rabbitmq, VHOST)
  await rabbitmq.ctl(['set_permissions', '-p', VHOST, USER, '.*', '.*', '.*'])
  await rabbitmq.ctl(['delete_vhost', '/'])
  await rabbitmq.ctl(['set_user_tags', USER, 'monitoring'])
  const management = await startRelay(new URL(rabbitmq.managementUrl).host)
  const amqp = await startRelay(new URL(rabbitmq.amqpUrl).host)
  const kafkaTool = (tool: string, ...args: string[]): Promise<string> =>
    runKafkaJava([tool, '--bootstrap-server', kafka.brokers.join(), ...args])

  return {
    kafka,
    rabbitmq,
    relays: { kafka: kafkaRelays, management, amqp },
    sources: () => [
      {
        name: 'events',
        kafka: {
          brokers: kafkaRelays.map(({ address }) => address),
          sasl: { mechanism: 'scram-sha-256', username: USER, password },
        },
      },
      {
        name: 'tasks',
        rabbitmq: {
          managementUrl: `http://${management.address}`,
          amqpUrl: `amqp://${amqp.address}`,
          username: USER,
          password,
        },
      },
    ],
    async activeController(): Promise<KafkaNode> {
      const status = await kafkaTool('org.apache.kafka.tools.MetadataQuorumCommand', 'describe', '--status')
      const node = kafka.nodes.find(({ id }) => id === Number(/LeaderId:\s*(\d+)/.exec(status)?.[1]))
      if (!node) throw new Error(`Kafka named no active controller:\n${status}`)
      return node
    },
    async changePassword(): Promise<void> {
      password = randomUUID()
      const change = [
        '--alter',
        '--entity-type',
        'users',
        '--entity-name',
        USER,
        '--add-config',
        `SCRAM-SHA-256=[password=${password}]`,
      ]
      await Promise.all([
        kafkaTool('org.apache.kafka.tools.ConfigCommand', ...change),
        rabbitmq.ctl(['change_password', USER, password]),
      ])
    },
    async stop(): Promise<void> {
      for (const relay of [...kafkaRelays, management, amqp]) relay.close()
      await Promise.all([kafka.stop(), rabbitmq.stop()])
    },
  }
}
