import { until } from '../../dev/until.ts'
import { kafkajs, uniqueName } from '../support/brokers.ts'
import { createTopics, kafkaSource } from './applications.ts'
import { button } from './controls.ts'
import { expect, expectAccessible, test, visit } from './fixtures.ts'

test('a poison pill is found from its flow and skipped, and the consumer goes on', async ({ page, serve, atEnd }) => {
  const prefix = uniqueName('stall')
  const [topic, groupId] = [`${prefix}.orders`, `${prefix}.billing`]
  const producer = await createTopics([topic, `${topic}-dlt`], atEnd)
  const handled: number[] = []

  /** Commits after every tenth record, and gets no further than one that it cannot parse. */
  async function startConsumer() {
    const consumer = kafkajs().consumer({ groupId, maxWaitTimeInMs: 100 })
    await consumer.connect()
    atEnd(() => consumer.disconnect())
    await consumer.subscribe({ topic, fromBeginning: true })
    await consumer.run({
      autoCommit: false,
      async eachMessage({ message: { offset, value }, partition, pause }) {
        try {
          handled.push(JSON.parse(`${value}`).n)
        } catch {
          return void pause()
        }
        const next = Number(offset) + 1
        if (next % 10 === 0) await consumer.commitOffsets([{ topic, partition, offset: String(next) }])
      },
    })
    return consumer
  }

  const order = (n: number) => JSON.stringify({ n, password: 'hunter2', note: '<img src=x>' })
  const messages = Array.from({ length: 40 }, (_, n) => ({
    key: `ORD-${n}`,
    value: n === 13 ? order(n).slice(0, -8) : order(n),
    timestamp: String(Date.now() - 3_600_000),
  }))
  await producer.send({ topic, messages })
  const stuck = await startConsumer()
  await until(() => handled.includes(12))
  const rules = [{ name: 'billing', match: { group: groupId }, sla: '30s' }]
  const lagwise = await serve({ config: { sources: [kafkaSource(prefix)], rules } })
  const { id } = await until(async () => (await lagwise.api('GET /flows', {})).items[0])
  await until(async () => (await lagwise.api('GET /flows/{id}', { id })).partitions[0]?.state === 'stalled', 200_000)
  await visit(page, lagwise, `/flows/${id}`)

  await expect(page.getByRole('link', { name: 'Nobody was told: there is no channel' })).toBeVisible()
  await button(page, 'See the records that partition 0 is stuck at').click()
  await expect(page.getByRole('radio', { name: /^13.*Suspect/ })).toBeChecked()
  await expect(page.getByRole('region', { name: 'Chosen record' })).toContainText('Not valid JSON')
  await expect(page.getByRole('main')).not.toContainText('hunter2')
  await expectAccessible(page)

  await button(page, 'Preview skipping through 13').click()
  await expect(page.getByText(/moves from 10 to 14/)).toBeVisible()
  await expect(page.getByText(/only while its group has no members/)).toBeVisible()
  await button(page, 'Start skip').click()
  const progress = page.getByRole('region', { name: 'Skip progress' })
  await expect(progress).toContainText(`Stop the consumers of ${groupId} now`)
  await stuck.disconnect()
  await expect(progress).toContainText('4 of 4 skipped')
  await expect(progress).toContainText('The commit is now at 14')

  handled.length = 0
  await startConsumer()
  await until(() => handled.includes(39))
  expect(handled[0]).toBe(14)
  await progress.getByRole('link', { name: 'Details' }).click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Skip of 4 records')
  await expect(page.getByRole('table', { name: 'Outcomes' })).toContainText('offset 13')
})
