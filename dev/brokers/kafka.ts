import { randomBytes } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { kafkaClassPath } from './kafka-install.ts'
import { freePort, isListening, LOOPBACK } from './ports.ts'
import { type Daemon, makeTempDir, run, startDaemon } from './processes.ts'

export const DEFAULT_VERSION = '4.4.0'

/** One collector thread and only the quick compiler: a little peak speed traded for a fast, light start. */
const LIGHT_JVM = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData']

export interface KafkaOptions {
  version?: string
  /** From three nodes up all are controllers, so any one may fail; below that, only the first is. */
  nodes?: number
  /** Added to each node's server.properties, over the defaults. */
  properties?: Record<string, string>
  /** More listeners, as name to security protocol: `{ SECURE: 'SASL_SSL' }`. Their settings go in `properties`. */
  listeners?: Record<string, string>
  /** The address that clients are given for one of `listeners`, such as that of a proxy in front of it. */
  advertise?(address: string): Promise<string>
  /** More arguments for the storage tool's `format`, such as `--add-scram`. */
  formatArgs?: string[]
  heapMb?: number
  /** Replaces the flags that keep the JVM light. A benchmark passes `[]`. */
  jvmArgs?: string[]
}

export interface KafkaNode {
  id: number
  /** The plaintext listener, as host:port. */
  address: string
  /** The address of every listener, by name. */
  listeners: Record<string, string>
  pid(): number | undefined
  /** A controlled shutdown. */
  stop(): Promise<void>
  /** A crash. */
  kill(): Promise<void>
  /** Starts it again, on the same ports and data. */
  start(): Promise<void>
}

export interface KafkaCluster {
  brokers: string[]
  nodes: KafkaNode[]
  /** Ends every node and removes its data. */
  stop(): Promise<void>
}

interface NodePlan {
  id: number
  directory: string
  port: number
  /** Only a controller has one. */
  controllerAddress: string | undefined
  listeners: Record<string, string>
  advertised: Record<string, string>
}

/** Starts a throw-away KRaft cluster on free loopback ports. */
export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  const { version = DEFAULT_VERSION, heapMb = 512, jvmArgs = LIGHT_JVM, formatArgs = [] } = options
  const classPath = await kafkaClassPath(version)
  const temp = makeTempDir('lagwise-kafka-')
  const plans = await planNodes(temp.path, options)
  const nodes = plans.map((plan) => createNode(plan, [...jvmArgs, `-Xmx${heapMb}m`, '-cp', classPath]))
  const format = ['kafka.tools.StorageTool', 'format', `--cluster-id=${randomBytes(16).toString('base64url')}`]

  async function stop(): Promise<void> {
    await Promise.all(nodes.map((node) => node.kill()))
    await temp.remove()
  }

  try {
    for (const plan of plans) {
      await mkdir(plan.directory)
      await writeFile(configFile(plan), serverProperties(plan, plans, options))
      await runKafkaJava([...format, '--config', configFile(plan), ...formatArgs], version)
    }
    await Promise.all(nodes.map((node) => node.start()))
  } catch (error) {
    await stop()
    throw error
  }
  return { brokers: nodes.map((node) => node.address), nodes, stop }
}

/** Runs one of Kafka's own tools, or a one-file Java program, with Kafka on the class path. Returns what it printed. */
export async function runKafkaJava(args: string[], version = DEFAULT_VERSION): Promise<string> {
  return run('java', [...LIGHT_JVM, '-cp', await kafkaClassPath(version), ...args])
}

async function planNodes(directory: string, options: KafkaOptions): Promise<NodePlan[]> {
  const { nodes = 1, listeners = {}, advertise } = options
  const plans: NodePlan[] = []
  for (let id = 1; id <= nodes; id++) {
    const port = await freePort()
    const addresses: Record<string, string> = { PLAINTEXT: `${LOOPBACK}:${port}` }
    const advertised = { ...addresses }
    for (const name of Object.keys(listeners)) {
      const address = `${LOOPBACK}:${await freePort()}`
      addresses[name] = address
      advertised[name] = (await advertise?.(address)) ?? address
    }
    const controllerAddress = id === 1 || nodes >= 3 ? `${LOOPBACK}:${await freePort()}` : undefined
    plans.push({
      id,
      directory: join(directory, `node-${id}`),
      port,
      controllerAddress,
      listeners: addresses,
      advertised,
    })
  }
  return plans
}

function configFile(plan: NodePlan): string {
  return join(plan.directory, 'server.properties')
}

function serverProperties(plan: NodePlan, cluster: NodePlan[], options: KafkaOptions): string {
  const bound = pairs(plan.listeners, '://', ',')
  const replicas = String(Math.min(cluster.length, 3))
  const protocols = { CONTROLLER: 'PLAINTEXT', PLAINTEXT: 'PLAINTEXT', ...options.listeners }
  const voters = cluster.flatMap((node) => (node.controllerAddress ? [`${node.id}@${node.controllerAddress}`] : []))
  const properties = {
    'node.id': String(plan.id),
    'process.roles': plan.controllerAddress ? 'broker,controller' : 'broker',
    'controller.quorum.voters': voters.join(','),
    'controller.listener.names': 'CONTROLLER',
    listeners: plan.controllerAddress ? `${bound},CONTROLLER://${plan.controllerAddress}` : bound,
    'advertised.listeners': pairs(plan.advertised, '://', ','),
    'inter.broker.listener.name': 'PLAINTEXT',
    'listener.security.protocol.map': pairs(protocols, ':', ','),
    'log.dirs': join(plan.directory, 'data'),
    'log.cleaner.dedupe.buffer.size': String(16 * 1024 * 1024),
    'auto.create.topics.enable': 'false',
    'group.initial.rebalance.delay.ms': '0',
    'offsets.topic.num.partitions': '6',
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.num.partitions': '3',
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': '1',
    'share.coordinator.state.topic.num.partitions': '3',
    'share.coordinator.state.topic.replication.factor': replicas,
    'share.coordinator.state.topic.min.isr': '1',
    ...options.properties,
  }
  return pairs(properties, '=', '\n')
}

function pairs(values: Record<string, string>, within: string, between: string): string {
  return Object.entries(values)
    .map((pair) => pair.join(within))
    .join(between)
}

function createNode(plan: NodePlan, javaArgs: string[]): KafkaNode {
  let daemon: Daemon | undefined
  return {
    id: plan.id,
    address: `${LOOPBACK}:${plan.port}`,
    listeners: plan.listeners,
    pid: (): number | undefined => daemon?.pid,
    async start(): Promise<void> {
      if (await isListening(plan.port)) throw new Error(`Kafka node ${plan.id}: port ${plan.port} is in use`)
      daemon = startDaemon('java', [...javaArgs, 'kafka.Kafka', configFile(plan)], join(plan.directory, 'output.log'))
      // A broker opens its port only once it has caught up with the controller.
      await daemon.waitUntil(() => isListening(plan.port))
    },
    stop: async (): Promise<void> => daemon?.end('SIGTERM'),
    kill: async (): Promise<void> => daemon?.end('SIGKILL'),
  }
}
