// The built Lagwise's memory and poll time on a real broker, with a page open. Every group is abandoned with a
// backlog, which is the costliest state. Usage: npm run build && node bench/scale-memory.ts [--groups 1000] [--polls 18]

import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { startKafka } from '../dev/brokers/kafka.ts'
import { until } from '../dev/until.ts'
import type { SourceView } from '../lib/services/sources/view.ts'
import { startLagwise } from '../test/support/lagwise.ts'
import { populate } from './kafka-poll/cluster.ts'
import { quantile, table } from './report.ts'

const { values } = parseArgs({
  options: { groups: { type: 'string', default: '1000' }, polls: { type: 'string', default: '18' } },
})
const TOPICS_PER_GROUP = 10

const broker = await startKafka({ heapMb: 2048, jvmArgs: [] })
await populate(broker.brokers, Number(values.groups), TOPICS_PER_GROUP)

async function measure(include: { group: string }[]): Promise<number[]> {
  const lagwise = await startLagwise({
    config: { pollInterval: '10s', sources: [{ name: 'bench', kafka: { brokers: broker.brokers }, include }] },
  })
  const megabytes = (field: string): number =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${lagwise.pid()}/status`, 'utf8'))?.[1]) / 1024
  const source = (): Promise<SourceView> =>
    until(async () => (await lagwise.api('GET /sources', {})).items.find(({ lastPoll }) => lastPoll))
  const tookMs = new Map<string | undefined, number>()
  const resident: number[] = []
  while (tookMs.size < Number(values.polls)) {
    const { lastPoll } = await source()
    tookMs.set(lastPoll?.at, lastPoll?.durationMs ?? Number.NaN)
    await (await fetch(lagwise.url, { headers: { authorization: `Bearer ${lagwise.token}` } })).text()
    resident.push(megabytes('VmRSS'))
    await sleep(3000)
  }
  const laterHalf = (all: number[]): number[] => all.slice(all.length / 2)
  const row = [
    (await source()).flows,
    quantile(laterHalf([...tookMs.values()]), 0.5),
    quantile(laterHalf(resident), 0.5),
    megabytes('VmHWM'),
  ]
  await lagwise.stop()
  return row
}

const rows = [await measure([{ group: '*0' }]), await measure([])]
console.log(table(['Flows', 'Median ms a poll, broker included', 'Median resident MB', 'Peak MB'], rows))
await broker.stop()
