import { expect, onTestFinished, test } from 'vitest'
import { until } from '../../../dev/until.ts'
import { dlqDriver, kafkaStage, springRecord, times } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

test('a scan of a compacted DLQ closes what compaction has removed', async () => {
  const stage = await kafkaStage()
  const lagwise = await startInProcess({ config: { sources: [stage.source()] } })
  onTestFinished(() => lagwise.stop().then(stage.close))
  const { topic } = await stage.topicWithDlq()
  const name = await stage.createTopic(`${topic}.DLT`, 1, {
    'cleanup.policy': 'compact',
    'min.cleanable.dirty.ratio': '0',
    'segment.ms': '1',
  })
  const dlq = dlqDriver(lagwise.api, name)
  await stage.send(
    name,
    times(5, (n) => ({ ...springRecord(topic, 2 * n), key: 'one' })),
  )
  expect((await dlq.scan()).counts.total).toBe(5)

  // The newest segment is never compacted.
  await stage.send(name, [springRecord(topic, 10)])
  await until(async () => (await dlq.scan()).counts.total === 2)
  expect(await dlq.redrive({ select: { all: true } })).toMatchObject({ counts: { succeeded: 2, failed: 0 } })
  await dlq.opens(0)
})
