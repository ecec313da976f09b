import { expect, test } from 'vitest'
import { fuzzFailures } from '../fuzz/run.ts'

test('no parser throws what it should not, hangs or swells on mutated input', { timeout: 180_000 }, async () => {
  expect(await fuzzFailures(100, 1)).toBeNull()
})
