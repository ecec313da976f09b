import { expect, onTestFinished, test } from 'vitest'
import { DRIVERS } from '../../../lib/channels/index.ts'
import { startInProcess } from '../../support/lagwise.ts'

test("each kind's form asks for every one of its settings, and for nothing else", async () => {
  const lagwise = await startInProcess({ worker: false })
  onTestFinished(() => lagwise.stop())
  const { items } = await lagwise.api('GET /channel-kinds', {})
  expect(items.map(({ kind, fields }) => [kind, fields.map(({ key }) => key).sort()])).toEqual(
    Object.entries(DRIVERS).map(([kind, { schema }]) => [kind, Object.keys(schema.shape).sort()]),
  )
})
