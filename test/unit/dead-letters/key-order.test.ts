import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { inKeyOrder } from '../../../lib/dead-letters/key-order.ts'

const written = fc.array(
  fc.record({ partition: fc.nat(3), key: fc.constantFrom('a', 'b', 'c', null), atMs: fc.nat(9) }),
)
const byPartition = <Letter extends { partition: number }>(letters: Letter[]) =>
  letters.toSorted((a, b) => a.partition - b.partition)

test('each key goes in the order that it failed in, whichever partitions it is in', async () => {
  const property = fc.property(written, (some) => {
    const letters = some.map((letter, atMs) => ({ ...letter, atMs }))
    const sent = inKeyOrder(byPartition(letters))
    for (const key of ['a', 'b', 'c'])
      expect(sent.filter((each) => each.key === key)).toEqual(letters.filter((each) => each.key === key))
  })
  await fc.assert(property, { seed: 1 })
})

test('each partition keeps its order and loses nothing, whatever the timestamps say', async () => {
  const property = fc.property(written, (letters) => {
    expect(byPartition(inKeyOrder(byPartition(letters)))).toEqual(byPartition(letters))
  })
  await fc.assert(property, { seed: 1 })
})
