import { expect, test } from 'vitest'
import { fuzzFailures } from '../fuzz/run.ts'

test('no parser fails a long run of mutated input', async () => {
  expect(await fuzzFailures(Number(process.env.FUZZ_CASES ?? 5000), Number(process.env.FUZZ_SEED ?? 1000))).toBeNull()
})
