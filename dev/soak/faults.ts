import { setTimeout as sleep } from 'node:timers/promises'
import type { SourceName } from './checks.ts'
import { delayed, replacing } from './proxy.ts'
import type { Stage } from './stage.ts'

export interface Fault {
  name: string
  /** Sources that Lagwise cannot see meanwhile, and has to say so. */
  hides?: SourceName[]
  /** What has to go on meanwhile: everything, or the page that says a source is blind. */
  meanwhile?: 'works' | 'pages'
  /** It ends Lagwise's process. These come first and once, so that one process lives through all the rest. */
  restarts?: true
  /** Lagwise's memory of what it has sent is lost. */
  forgets?: true
  /** A job may fail, and be left for a person. */
  failsJobs?: true
  only?: 'postgres' | 'sqlite'
  /** Breaks something, and gives the function that mends it. */
  inject(stage: Stage): Promise<() => unknown>
}

const HOUR_MS = 3_600_000
const BOTH: SourceName[] = ['events', 'tasks']

function all(undos: (() => void)[]): () => void {
  return (): void => {
    for (const undo of undos) undo()
  }
}

async function jump({ lagwise }: Stage, aheadMs: number): Promise<() => unknown> {
  await lagwise.setClockAhead(aheadMs)
  return (): unknown => lagwise.setClockAhead(0)
}

export const FAULTS: Fault[] = [
  {
    name: 'database-lost',
    restarts: true,
    forgets: true,
    async inject({ lagwise, database }) {
      await lagwise.kill()
      await database.wipe(lagwise.dataDir)
      return lagwise.start
    },
  },
  {
    name: 'kill',
    restarts: true,
    hides: BOTH,
    async inject({ lagwise }) {
      await lagwise.kill()
      return lagwise.start
    },
  },
  {
    // As when a machine crashes and comes up with the wrong time, while notifications wait for another try.
    name: 'kill-and-clock-back',
    restarts: true,
    meanwhile: 'works',
    async inject(stage) {
      const accept = stage.pager.refuse()
      await sleep(30_000)
      await stage.lagwise.kill()
      accept()
      const undo = await jump(stage, -HOUR_MS)
      await stage.lagwise.start()
      return undo
    },
  },
  { name: 'clock-forward', meanwhile: 'works', inject: (stage) => jump(stage, HOUR_MS) },
  { name: 'clock-back', meanwhile: 'works', inject: (stage) => jump(stage, -HOUR_MS) },
  {
    name: 'kafka-broker-restart',
    meanwhile: 'works',
    async inject({ brokers }) {
      const controller = await brokers.activeController()
      const node = brokers.kafka.nodes.find((each) => each !== controller) ?? controller
      await node.stop()
      return node.start
    },
  },
  {
    name: 'kafka-controller-crash',
    meanwhile: 'works',
    async inject({ brokers }) {
      const node = await brokers.activeController()
      await node.kill()
      return node.start
    },
  },
  {
    name: 'rabbitmq-crash',
    hides: ['tasks'],
    meanwhile: 'pages',
    async inject({ brokers, restartRabbitmqShop }) {
      await brokers.rabbitmq.kill()
      return (): unknown => brokers.rabbitmq.start().then(restartRabbitmqShop)
    },
  },
  {
    name: 'brokers-silent',
    hides: BOTH,
    meanwhile: 'pages',
    inject: async ({ brokers: { relays } }) =>
      all([...relays.kafka, relays.management, relays.amqp].map((relay) => relay.silence())),
  },
  {
    name: 'management-slow',
    hides: ['tasks'],
    meanwhile: 'pages',
    inject: async ({ brokers }) => brokers.relays.management.tamper(delayed(25_000)),
  },
  {
    name: 'management-garbled',
    hides: ['tasks'],
    meanwhile: 'pages',
    // In turn: what is not JSON, and JSON whose queues have no names.
    async inject({ brokers }) {
      const garbles = [replacing(/":/g, () => '<>'), replacing(/"(name|vhost)":/g, () => '"x":')]
      return brokers.relays.management.tamper(
        (bytes) => garbles[Math.floor(performance.now() / 10_000) % 2]?.(bytes) ?? bytes,
      )
    },
  },
  {
    name: 'memory-alarm',
    async inject({ brokers: { rabbitmq } }) {
      await rabbitmq.ctl(['set_vm_memory_high_watermark', '0'])
      return (): unknown => rabbitmq.ctl(['set_vm_memory_high_watermark', '0.6'])
    },
  },
  {
    // Mended as a person would: the new password goes into the config file.
    name: 'password-changed',
    hides: BOTH,
    meanwhile: 'pages',
    failsJobs: true,
    async inject({ brokers, writeConfig }) {
      await brokers.changePassword()
      return writeConfig
    },
  },
  { name: 'disk-full', only: 'sqlite', hides: BOTH, inject: fillDisk },
  { name: 'log-disk-full', only: 'postgres', meanwhile: 'works', inject: fillDisk },
  { name: 'database-hangs', hides: BOTH, inject: ({ database, lagwise }) => database.hang(lagwise.dataDir) },
  {
    name: 'database-crash',
    only: 'postgres',
    hides: BOTH,
    inject: async ({ database }) => database.crash?.() ?? Promise.reject(new Error('Only a server can crash')),
  },
]

async function fillDisk({ lagwise }: Stage): Promise<() => unknown> {
  await lagwise.setDiskFull(true)
  return (): unknown => lagwise.setDiskFull(false)
}
