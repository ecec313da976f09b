import { randomUUID } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { freePort, isListening, LOOPBACK } from './ports.ts'
import { type Daemon, makeTempDir, run, shellQuote, startDaemon } from './processes.ts'
import { rabbitmqSearchPath } from './rabbitmq-install.ts'

const SHOVEL_PLUGINS = ['rabbitmq_shovel', 'rabbitmq_shovel_management']
const ERLANG_ON_LOOPBACK = '-kernel inet_dist_use_interface {127,0,0,1}'
const NO_BUSY_WAITING = '+sbwt none +sbwtdcpu none +sbwtdio none'

export interface RabbitmqOptions {
  /** A conda version such as '3.13', or '3.10' for Debian 12's build. The default is the newest 4.x. */
  version?: string
  /** Lines added to rabbitmq.conf. */
  config?: string
  /** Enabled besides management and the shovel. One that listens needs its loopback address in `config`. */
  plugins?: string[]
}

/** Neither URL holds credentials. */
export interface RabbitmqAddress {
  managementUrl: string
  amqpUrl: string
  username: string
  password: string
}

export interface RabbitmqAccess extends RabbitmqAddress {
  /** The shell command that runs rabbitmqctl against this broker. */
  ctlCommand: string
  /** Runs rabbitmqctl and returns what it printed. */
  ctl(args: string[]): Promise<string>
}

export interface RabbitmqBroker extends RabbitmqAccess {
  /** A crash. */
  kill(): Promise<void>
  /** Starts it again after `kill`, on the same ports and data. */
  start(): Promise<void>
  /** Ends it and removes its data. */
  stop(): Promise<void>
}

type Ports = Record<'amqp' | 'management' | 'distribution', number>

/** How the nodes of one cluster find and admit each other. */
interface Membership {
  nodeName: string
  searchPath: string
  epmdPort: number
  cookie: string
}

export interface RabbitmqCluster {
  nodes: RabbitmqBroker[]
  stop(): Promise<void>
}

/** Starts a throw-away RabbitMQ node, with its management plugin, on free loopback ports. */
export async function startRabbitmq(options: RabbitmqOptions = {}): Promise<RabbitmqBroker> {
  const { nodes, stop } = await startRabbitmqCluster(1, options)
  return { ...(nodes[0] as RabbitmqBroker), stop }
}

export async function startRabbitmqCluster(size: number, options: RabbitmqOptions = {}): Promise<RabbitmqCluster> {
  const searchPath = await rabbitmqSearchPath(options.version)
  const shared = { searchPath, epmdPort: await freePort(), cookie: randomUUID() }
  const temp = makeTempDir('lagwise-epmd-')
  const env = { ...process.env, PATH: searchPath, ERL_EPMD_ADDRESS: LOOPBACK }
  // Started here because the one that Erlang would start detaches itself and stays behind.
  const epmd = startDaemon('epmd', ['-port', String(shared.epmdPort)], join(temp.path, 'epmd.log'), env)
  const nodes: RabbitmqBroker[] = []

  async function stop(): Promise<void> {
    await Promise.all(nodes.map((node) => node.stop()))
    await epmd.end('SIGKILL')
    await temp.remove()
  }

  try {
    await epmd.waitUntil(() => isListening(shared.epmdPort))
    const seed = 'lagwise@localhost'
    nodes.push(await startNode(options, { ...shared, nodeName: seed }))
    const config = `${options.config ?? ''}\ncluster_formation.peer_discovery_backend = classic_config
cluster_formation.classic_config.nodes.1 = ${seed}`
    while (nodes.length < size) {
      nodes.push(await startNode({ ...options, config }, { ...shared, nodeName: `lagwise${nodes.length}@localhost` }))
    }
  } catch (error) {
    await stop()
    throw error
  }
  return { nodes, stop }
}

async function startNode(options: RabbitmqOptions, membership: Membership): Promise<RabbitmqBroker> {
  const ports: Ports = {
    amqp: await freePort(),
    management: await freePort(),
    distribution: await freePort(),
  }
  const temp = makeTempDir('lagwise-rabbitmq-')
  const variables = nodeVariables(temp.path, membership, ports)
  const env = { ...process.env, ...variables }
  await writeNodeFiles(temp.path, ports, variables, options)
  await writeFile(join(temp.path, '.erlang.cookie'), membership.cookie, { mode: 0o400 })

  let server: Daemon | undefined

  async function start(): Promise<void> {
    if (await isListening(ports.amqp)) throw new Error(`RabbitMQ: port ${ports.amqp} is in use`)
    const logFile = join(temp.path, 'output.log')
    server = startDaemon('rabbitmq-server', [], logFile, env)
    await server.waitUntil(
      async () => (await readFile(logFile, 'utf8')).includes('completed with') && isListening(ports.amqp),
    )
  }

  async function kill(): Promise<void> {
    await server?.end('SIGKILL')
  }

  async function stop(): Promise<void> {
    await kill()
    await temp.remove()
  }

  try {
    await start()
  } catch (error) {
    await stop()
    throw error
  }
  const address = {
    managementUrl: `http://${LOOPBACK}:${ports.management}`,
    amqpUrl: `amqp://${LOOPBACK}:${ports.amqp}`,
    username: 'guest',
    password: 'guest',
  }
  return { ...withCtl(address, `sh ${shellQuote(join(temp.path, 'ctl.sh'))}`), start, kill, stop }
}

export function withCtl(address: RabbitmqAddress, ctlCommand: string): RabbitmqAccess {
  return {
    ...address,
    ctlCommand,
    ctl: (args: string[]): Promise<string> => run('sh', ['-c', `${ctlCommand} "$@"`, 'sh', ...args]),
  }
}

function nodeVariables(directory: string, membership: Membership, ports: Ports): Record<string, string> {
  return {
    PATH: membership.searchPath,
    // Erlang keeps the cookie that admits rabbitmqctl in the home directory.
    HOME: directory,
    LANG: 'C.UTF-8',
    ERL_CRASH_DUMP_SECONDS: '0',
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(membership.epmdPort),
    RABBITMQ_NODENAME: membership.nodeName,
    RABBITMQ_DIST_PORT: String(ports.distribution),
    RABBITMQ_CONF_ENV_FILE: join(directory, 'rabbitmq-env.conf'),
    RABBITMQ_CONFIG_FILE: join(directory, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(directory, 'enabled_plugins'),
    RABBITMQ_MNESIA_BASE: join(directory, 'data'),
    RABBITMQ_LOG_BASE: join(directory, 'log'),
    RABBITMQ_CTL_ERL_ARGS: `-start_epmd false ${ERLANG_ON_LOOPBACK} ${NO_BUSY_WAITING}`,
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: `-start_epmd false ${ERLANG_ON_LOOPBACK} ${NO_BUSY_WAITING}`,
    // Makes the start script exec the VM, so that the process we signal is the broker.
    RUNNING_UNDER_SYSTEMD: 'true',
  }
}

async function writeNodeFiles(
  directory: string,
  ports: Ports,
  variables: Record<string, string>,
  { config = '', plugins = [] }: RabbitmqOptions,
): Promise<void> {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}`)
  const files = {
    'rabbitmq.conf': [
      `listeners.tcp.1 = ${LOOPBACK}:${ports.amqp}`,
      `management.tcp.ip = ${LOOPBACK}`,
      `management.tcp.port = ${ports.management}`,
      `distribution.listener.interface = ${LOOPBACK}`,
      config,
    ].join('\n'),
    enabled_plugins: `[${['rabbitmq_management', ...SHOVEL_PLUGINS, ...plugins].join(',')}].`,
    'ctl.sh': `exec env ${assignments.join(' ')} rabbitmqctl "$@"`,
  }
  for (const [name, text] of Object.entries(files)) await writeFile(join(directory, name), `${text}\n`)
}
