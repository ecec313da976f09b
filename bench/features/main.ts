// Times each feature through each interface that has it, on both stores, at a usual size and at ten times that.
// Usage: npm run bench -- features [--flows 1000] [--store sqlite|postgres]
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { providePostgres } from '../../dev/brokers/index.ts'
import { timed } from '../redrive/contest.ts'
import { kafkaContest } from '../redrive/kafka.ts'
import { rabbitmqContest } from '../redrive/rabbitmq.ts'
import { quantile, table } from '../report.ts'
import { type Feature, featuresOf } from './list.ts'
import { buildSite } from './site.ts'

const STORES = { sqlite: 'SQLite', postgres: 'PostgreSQL' }
const SCALE = 10
const RUNS = 5
/** No further run is begun after this long. */
const ENOUGH_MS = 1500

const { flows, store } = z
  .object({
    flows: z.coerce.number().int().multipleOf(50).default(1000),
    store: z.enum(['sqlite', 'postgres']).optional(),
  })
  .parse(parseArgs({ options: { flows: { type: 'string' }, store: { type: 'string' } } }).values)

async function medianMs({ before, run, once }: Feature): Promise<number> {
  await before?.()
  const tookMs = [await timed(run)]
  while (!once && tookMs.length < RUNS && tookMs.reduce((sum, ms) => sum + ms) < ENOUGH_MS)
    tookMs.push(await timed(run))
  return quantile(tookMs, 0.5)
}

const postgres = await providePostgres()
Object.assign(process.env, postgres.variables)
const contests = { kafka: await kafkaContest(), rabbitmq: await rabbitmqContest('classic') }
const head = ['Milliseconds', 'Through']
const rows: (string | number)[][] = []
try {
  for (const dialect of store ? [store] : (['sqlite', 'postgres'] as const)) {
    process.env.LAGWISE_TEST_STORE = dialect
    for (const scale of [1, SCALE]) {
      head.push(scale === 1 ? STORES[dialect] : `x${SCALE}`)
      const site = await buildSite(flows * scale, contests)
      try {
        for (const [index, feature] of featuresOf(site).entries()) {
          const ms = await medianMs(feature)
          console.error(
            `${STORES[dialect]}, ${site.flows} flows: ${feature.name} (${feature.via}) ${Math.round(ms)} ms`,
          )
          rows[index] = [...(rows[index] ?? [feature.name, feature.via]), ms]
        }
      } finally {
        await site.stop()
      }
      for (const broker of ['kafka', 'rabbitmq'] as const) {
        await contests[broker].clear(site[broker].name, site[broker].target, site[broker].letters)
        await contests[broker].clear(site.toDiscard[broker].name, site.toDiscard[broker].target, 0)
      }
    }
  }
  console.log(table(head, rows))
} finally {
  await Promise.all([contests.kafka.close(), contests.rabbitmq.close(), postgres.stop()])
}
