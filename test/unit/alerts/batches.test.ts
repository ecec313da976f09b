import { expect, test } from 'vitest'
import type { Severity } from '../../../lib/alerts/alert.ts'
import { nextBatch } from '../../../lib/alerts/batches.ts'
import type { Notice, NoticeEvent } from '../../../lib/alerts/notice.ts'

const notice = (event: NoticeEvent, severity: Severity) =>
  ({ event, key: severity, story: { severity, subject: { id: 'checkout' } } }) as Notice

/** The positions of the notices that go now, while messages of one sort are gathering in a storm. */
function sentNow(gathering: string, ...notices: Notice[]) {
  const waiting = notices.map((each, id) => ({ id, notice: each }))
  const recent = [{ sort: gathering, count: 10, createdAtMs: 0 }]
  return nextBatch({ waiting, unsent: [], recent }, { capacity: 100 }, 1000)?.items.map(({ id }) => id) ?? []
}

test("a page does not wait for its flow's warning, which a storm is holding", () => {
  expect(sentNow('warning', notice('firing', 'warning'), notice('firing', 'critical'))).toEqual([1])
})

test('a page does wait for the resolve of the one before, which would otherwise end it', () => {
  expect(sentNow('resolved', notice('resolved', 'critical'), notice('firing', 'critical'))).toEqual([])
})
