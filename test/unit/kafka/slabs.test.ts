import { expect, test } from 'vitest'
import { Slabs } from '../../../lib/brokers/kafka/wire/slabs.ts'
import { writeContent } from '../../../lib/brokers/kafka/wire/write-batch.ts'

test('room is used again, and never while what it holds is still wanted', () => {
  const slabs = new Slabs()
  const sizes = [0, 10, 300_000, 70_000, 1_048_570, 5, 1_500_000, 400_000, 400_000, 400_000, 1000]
  const held = []
  const memory = new Set()
  for (let n = 0; n < 220; n++) {
    const body = Buffer.alloc(sizes[n % sizes.length]!, n)
    const content = writeContent({ key: null, body, headers: [], timestampMs: null }, slabs)
    held.push({ content, copy: Buffer.from(content) })
    if (body.length < 1_000_000) memory.add(content.buffer)
    expect(held.every(({ content, copy }) => content.equals(copy))).toBe(true)
    if (held.length === 9) slabs.freeBefore(held.splice(0, 1 + (n % 7)).at(-1)!.content)
  }
  expect(memory.size).toBeLessThan(10)
})
