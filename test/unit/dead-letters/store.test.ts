import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { buildChunks } from '../../../lib/dead-letters/chunk.ts'
import { createExaminer } from '../../../lib/dead-letters/facts.ts'
import { policyFor } from '../../../lib/dead-letters/policy.ts'
import { probesFor } from '../../../lib/dead-letters/sieve.ts'
import { insertChunks, positionOf, walkChunks } from '../../../lib/store/dead-letters.ts'
import { tempStore } from '../../support/lagwise.ts'

const FAR = 2n ** 60n

test('a search opens the chunks whose sieve fits or that have none, and offsets keep every digit', async () => {
  const store = await tempStore()
  onTestFinished(() => store.close())
  const { reader, masker } = policyFor({ topic: 'dlq' })
  const examine = createExaminer(reader, masker, [])
  const bodies = Array.from({ length: 450 }, (_, n) =>
    n === 0 ? gzipSync('hidden') : Buffer.from(n % 440 === 7 ? 'a needle-4711 here' : `hay ${n}`),
  )
  const chunks = bodies.flatMap((body, n) => {
    const message = { key: null, body, headers: [], timestampMs: 1 }
    return buildChunks([
      { letter: { ref: String(n), position: { partition: 0, offset: FAR + BigInt(n) }, message }, ...examine(message) },
    ])
  })
  await store.write((tx) => insertChunks(tx, 'dlq', chunks))

  const opened = await Array.fromAsync(walkChunks(store.db, 'dlq', { open: true, probes: probesFor(['NEEDLE-4711']) }))
  expect(opened.flat().map((chunk) => positionOf(chunk, 0).offset)).toEqual([0n, 7n, 447n].map((n) => String(FAR + n)))
})
