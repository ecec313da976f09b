import { once } from 'node:events'
import { Worker as Thread } from 'node:worker_threads'
import { freePort, LOOPBACK } from '../../dev/brokers/ports.ts'
import { flowId } from '../../lib/ids.ts'
import { HISTORY_DAYS } from '../../lib/store/history.ts'
import { startLagwise } from '../../test/support/lagwise.ts'
import { POLL_MS } from '../fleet.ts'
import { CAST } from './cast.ts'

const SOURCE = 'fleet'

export interface PollerData {
  source: string
  dataDir: string
  flows: number
  days: number
}

export type Sight = 'up' | 'down'

export interface FleetOptions {
  /** An even number, 6 or more. */
  flows?: number
  /** Of history. 90 days of 10,000 flows take about 1 GB. */
  days?: number
  /** Real ones, which the server's own worker polls beside the made-up one. */
  sources?: object[]
  env?: Record<string, string>
}

export interface FleetServer extends Awaited<ReturnType<typeof startLagwise>> {
  /** The id of one of the flows in cast.ts. */
  idOf(role: keyof typeof CAST): string
  /** Waits for the next poll, and gives the milliseconds that the engine, the alerts and the store took over it. */
  nextPoll(): Promise<number>
  setSight(sight: Sight): void
}

/** The built server, watching a made-up source that has a past and goes on being polled every ten seconds. */
export async function startFleetServer(options: FleetOptions = {}): Promise<FleetServer> {
  const { flows = 10_000, days = HISTORY_DAYS, sources = [], env } = options
  const config = {
    pollInterval: `${POLL_MS / 1000}s`,
    sources: [{ name: SOURCE, kafka: { brokers: [`${LOOPBACK}:${await freePort()}`] } }, ...sources],
    rules: [
      { name: 'storefront', match: { group: 'service-1*' }, sla: '2m', owner: 'storefront' },
      { name: 'everything-else', match: { source: '*' }, sla: '5m', owner: 'platform' },
    ],
  }
  // Its own worker starts only once the thread holds the made-up source's lease.
  const args = ['--role', 'web']
  const lagwise = await startLagwise({ config, args, env })
  const workerData: PollerData = { source: SOURCE, dataDir: lagwise.dataDir, flows, days }
  const thread = new Thread(new URL('./poller.ts', import.meta.url), { workerData })
  // With no listener, messages queue up, and the next poll would be an old one.
  thread.on('message', () => {})
  const nextPoll = async (): Promise<number> => (await once(thread, 'message'))[0]
  await nextPoll()
  args.length = 0
  await lagwise.restart()
  return {
    ...lagwise,
    idOf: (role) => flowId(SOURCE, CAST[role]),
    nextPoll,
    setSight: (sight) => thread.postMessage(sight),
    async stop() {
      await thread.terminate()
      return lagwise.stop()
    },
  }
}
