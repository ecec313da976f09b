import type { RabbitmqAddress } from '../brokers/rabbitmq.ts'
import { startKafkaShop } from './kafka-shop.ts'
import { startRabbitmqShop } from './rabbitmq-shop.ts'
import { startTimeline, TROUBLE_MS } from './timeline.ts'

export interface WorkloadOptions {
  kafkaBrokers: string[]
  rabbitmq: RabbitmqAddress
  /** Put before the name of every topic and group. */
  prefix?: string
  /** Created if it is not there. */
  vhost?: string
  log?: (line: string) => void
}

export interface Workload {
  /** Disconnects. Topics, groups and the vhost stay. */
  stop(): Promise<void>
}

/** Starts a small shop's producers and consumers. docs/demo.md says what each flow shows. */
export async function startWorkload(options: WorkloadOptions): Promise<Workload> {
  const { kafkaBrokers, rabbitmq, prefix = '', vhost = 'shop', log = console.log } = options

  function onError(error: Error): void {
    log(`Shop: ${error.message}`)
  }

  const timeline = startTimeline(onError)
  const shops = await Promise.allSettled([
    startKafkaShop(kafkaBrokers, prefix, timeline, onError),
    startRabbitmqShop(rabbitmq, vhost, timeline, onError),
  ])

  async function stop(): Promise<void> {
    await timeline.stop()
    await Promise.all(shops.map((shop) => (shop.status === 'fulfilled' ? shop.value().catch(onError) : undefined)))
  }

  const failed = shops.find((shop) => shop.status === 'rejected')
  if (failed) {
    await stop()
    throw failed.reason
  }
  timeline.at(0, () =>
    log('Shop: trouble begins. A catalogue import lands, payments slow down and thumbnails pile up.'),
  )
  timeline.at(TROUBLE_MS, () => log('Shop: recovering. Payments are fast again and thumbnails get more consumers.'))
  return { stop }
}
