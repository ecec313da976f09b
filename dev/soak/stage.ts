import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { startKafkaShop } from '../demo/kafka-shop.ts'
import { startRabbitmqShop } from '../demo/rabbitmq-shop.ts'
import { startTimeline, type Timeline } from '../demo/timeline.ts'
import { type Brokers, startBrokers, VHOST } from './brokers.ts'
import type { Page } from './checks.ts'
import { type Database, postgres, sqlite } from './database.ts'
import { type Lagwise, prepareLagwise, ROOT } from './lagwise.ts'
import { type Pager, startPager } from './pager.ts'
import { ALWAYS_LATE } from './screens.ts'
import { kafkaWitness, rabbitmqWitness, type Witness } from './witness.ts'

/** Flows that are made late as a fault begins. They take turns, since each needs a while to resolve. */
export const TRIPWIRES = ['tripwire-1', 'tripwire-2', 'tripwire-3']

/** Everything that the soak starts. None of it outlives this process. */
export interface Stage {
  brokers: Brokers
  database: Database
  lagwise: Lagwise
  pager: Pager
  witnesses: Witness[]
  writeConfig(): Promise<void>
  /** The shop's applications do not reconnect by themselves. */
  restartRabbitmqShop(): Promise<void>
  stop(): Promise<void>
}

export interface StageOptions {
  database: Database['kind']
  /** The share of the demo's traffic that runs. */
  load: number
  logFile: string
  onPage(page: Page, kind: string): void
}

export async function setStage({ load, logFile, onPage, ...options }: StageOptions): Promise<Stage> {
  const database = options.database === 'postgres' ? await postgres() : sqlite
  const lagwise = await prepareLagwise(logFile, database.url)
  const brokers = await startBrokers()
  const pager = await startPager(onPage)
  const witnesses = [await kafkaWitness(brokers.kafka.brokers), await rabbitmqWitness(brokers.rabbitmq, VHOST)]
  for (const witness of witnesses) for (const name of [ALWAYS_LATE, ...TRIPWIRES]) await witness.addFlow(name)

  // The shop is there for its traffic, and its errors under a fault are its own.
  const ignore = (): void => {}
  const thinned = (): Timeline => {
    const timeline = startTimeline(ignore)
    return { ...timeline, atRate: (perSecond, send) => timeline.atRate(perSecond * load, send) }
  }
  let rabbitmqTimeline: Timeline | undefined
  async function restartRabbitmqShop(): Promise<void> {
    if (load === 0) return
    void rabbitmqTimeline?.stop()
    rabbitmqTimeline = thinned()
    await startRabbitmqShop(brokers.rabbitmq, VHOST, rabbitmqTimeline, ignore)
  }
  if (load > 0) await startKafkaShop(brokers.kafka.brokers, '', thinned(), ignore)
  await restartRabbitmqShop()

  const demo = parse(readFileSync(join(ROOT, 'dev/demo/lagwise.yaml'), 'utf8'))
  const ownRules = [ALWAYS_LATE, ...TRIPWIRES].flatMap((name) =>
    ['group', 'queue'].map((key) => ({ name: `${name}-${key}`, match: { [key]: name }, sla: '20s' })),
  )
  const writeConfig = (): Promise<void> =>
    lagwise.configure({
      pollInterval: '5s',
      sources: brokers.sources(),
      rules: [...demo.rules, ...ownRules],
      channels: [{ name: 'on-call', webhook: { url: pager.url } }],
      // So that a second page is never a reminder.
      alerting: { repeatEvery: '24h' },
    })
  await writeConfig()
  await lagwise.start()

  return {
    brokers,
    database,
    lagwise,
    pager,
    witnesses,
    writeConfig,
    restartRabbitmqShop,
    async stop(): Promise<void> {
      pager.close()
      await Promise.all([lagwise.stop(), brokers.stop(), database.stop()])
    },
  }
}
