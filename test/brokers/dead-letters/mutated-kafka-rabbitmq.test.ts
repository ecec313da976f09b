import { expect, onTestFinished, test } from 'vitest'
import { LETTERS } from '../../fuzz/letters.ts'
import { createMutator } from '../../fuzz/mutate.ts'
import { dlqDriver, kafkaStage, rabbitStage, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

const COUNT = 200

/** Only their headers and bodies, and no larger than a broker's defaults allow. */
function mutated(amqp: boolean) {
  const samples = LETTERS.filter((letter) => Boolean(letter.amqp) === amqp)
  return times(COUNT, (seed) => {
    const { body, headers } = createMutator(seed)(samples)
    const pairs = headers
      .slice(0, 12)
      .map(({ name, value }) => [name.toString('utf8', 0, 80), value?.subarray(0, 4000) ?? ''])
    return { body: body ?? Buffer.alloc(0), headers: Object.fromEntries(pairs) }
  })
}

async function expectAllRead(source: object, name: string) {
  const lagwise = await startInProcess({ config: { sources: [source] } })
  onTestFinished(() => lagwise.stop())
  const dlq = dlqDriver(lagwise.api, name)
  expect(await dlq.scan()).toMatchObject({ state: 'done', reason: null, counts: { succeeded: COUNT } })
  expect((await dlq.messages({ limit: COUNT })).items).toHaveLength(COUNT)
  expect((await dlq.messages({ q: 'e' })).items).not.toEqual([])
  expect((await dlq.causes()).length).toBeGreaterThan(5)
  expect(await dlq.preview({ select: { all: true } })).toMatchObject({ state: 'preview' })
  expect((await lagwise.api('GET /sources', {})).items).toMatchObject([{ problem: null }])
}

test('no mutated record stops the scan of a topic, or what is shown of it', async () => {
  const stage = await kafkaStage()
  onTestFinished(() => stage.close())
  const { dlq } = await stage.topicWithDlq(1)
  const records = mutated(false).map(({ body, headers }) => ({ value: body, headers }))
  for (let from = 0; from < COUNT; from += 10) await stage.send(dlq, records.slice(from, from + 10))
  await expectAllRead(stage.source(), dlq)
})

test('no mutated message stops the scan of a queue, or what is shown of it', async () => {
  const stage = await rabbitStage()
  onTestFinished(() => stage.close())
  const { dlq } = await stage.queueWithDlq('classic')
  for (const { body, headers } of mutated(true)) stage.channel.sendToQueue(dlq, body, { headers })
  await stage.channel.waitForConfirms()
  await expectAllRead(stage.source(), dlq)
})
