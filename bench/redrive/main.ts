// Times a re-drive by the built Lagwise and by its rivals, in turns.
// Usage: npm run build && node bench/redrive/main.ts [kafka] [classic] [quorum] [--count N] [--rounds 3]
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { startLagwise } from '../../test/support/lagwise.ts'
import { race } from './contest.ts'
import { kafkaContest } from './kafka.ts'
import { rabbitmqContest } from './rabbitmq.ts'

const kind = z.enum(['kafka', 'classic', 'quorum'])
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { count: { type: 'string' }, rounds: { type: 'string' } },
})
const whole = z.coerce.number().int().min(1)
const { count, rounds } = z.object({ count: whole.optional(), rounds: whole.default(3) }).parse(values)

for (const name of positionals.length > 0 ? z.array(kind).parse(positionals) : kind.options) {
  const contest = await (name === 'kafka' ? kafkaContest() : rabbitmqContest(name))
  const lagwise = await startLagwise({ config: { sources: [contest.source] } })
  console.log(`\n${name === 'kafka' ? 'Kafka' : `RabbitMQ, ${name} queues`}\n`)
  try {
    await race(contest, lagwise.api, count ?? (name === 'kafka' ? 300_000 : 30_000), rounds)
  } finally {
    await lagwise.stop()
    await contest.close()
  }
}
