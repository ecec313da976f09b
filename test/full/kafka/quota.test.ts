import { randomBytes } from 'node:crypto'
import { alterClientQuotasV1 } from '@platformatic/kafka'
import { expect, onTestFinished, test } from 'vitest'
import { startKafka } from '../../../dev/brokers/kafka.ts'
import { Cluster } from '../../../lib/brokers/kafka/client/cluster.ts'
import { messages, openKafka, redriveJob, scanAll, startApplications } from '../../support/kafka.ts'

const BYTE_RATES = ['consumer_byte_rate', 'producer_byte_rate'] as const

test('under a quota, a scan and a re-drive are slower and whole', async () => {
  const kafka = await startKafka()
  onTestFinished(() => kafka.stop())
  const apps = await startApplications(kafka.brokers)
  onTestFinished(() => apps.close())
  const [dlq, target] = [await apps.topic(), await apps.topic()]
  for (let batch = 0; batch < 20; batch++) await apps.send(dlq, messages(50, { value: randomBytes(1000) }))

  // A megabyte, against a quota that lets a third of it through at once.
  const cluster = new Cluster(kafka.brokers, {}, 30_000)
  onTestFinished(() => cluster.close())
  async function allow(value: number, keys: readonly ('consumer_byte_rate' | 'producer_byte_rate')[] = BYTE_RATES) {
    const ops = keys.map((key) => ({
      key,
      value,
      remove: false as const,
    }))
    const quota = { entities: [{ entityType: 'client-id' as const, entityName: 'lagwise' }], ops }
    expect(await cluster.toAny([alterClientQuotasV1.api], [quota], false)).toMatchObject({
      entries: [{ errorCode: 0 }],
    })
  }
  await allow(30_000)

  const broker = openKafka(null, { brokers: kafka.brokers })
  const { letters, partial } = await scanAll(broker, dlq)
  expect([letters.length, partial]).toEqual([1000, null])
  const job = redriveJob(broker, dlq, letters, target)
  await job.run()
  expect(new Set(job.results())).toEqual(new Set(['sent']))

  // Kafka never hands over a batch that is larger than a whole window of the quota.
  expect((await scanAll(broker, target)).partial).toMatch(/under a quota/)
  await allow(1e9)
  expect((await scanAll(broker, target)).letters).toHaveLength(1000)

  // Three megabytes in one transaction would be held back for longer than it may last.
  for (let batch = 0; batch < 40; batch++) await apps.send(dlq, messages(50, { value: randomBytes(1000) }))
  const all = (await scanAll(broker, dlq)).letters
  await allow(50_000, ['producer_byte_rate'])
  const large = redriveJob(broker, dlq, all, target)
  await large.run({ allowance: async () => 10_000 })
  expect(new Set(large.results())).toEqual(new Set(['sent']))
  expect((await scanAll(broker, target)).letters).toHaveLength(4000)
})
