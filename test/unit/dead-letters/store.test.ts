import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { ChunkPacker } from '../../../lib/dead-letters/chunk.ts'
import { createExaminer } from '../../../lib/dead-letters/facts.ts'
import { policyFor } from '../../../lib/dead-letters/policy.ts'
import { probesFor } from '../../../lib/dead-letters/sieve.ts'
import { createCopy, readDlqFacts, updateCopy } from '../../../lib/store/dead-letters/dlqs.ts'
import { insertChunks, positionOf, walkChunks } from '../../../lib/store/dead-letters/letters.ts'
import type { DlqEntry } from '../../../lib/store/snapshot.ts'
import { tallyDlq } from '../../../lib/worker/poll-dlqs.ts'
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
  const packer = new ChunkPacker()
  const chunks = bodies.flatMap((body, n) => {
    const message = { key: null, body, headers: [], timestampMs: 1 }
    packer.add({ ref: String(n), position: { partition: 0, offset: FAR + BigInt(n) }, message }, examine(message))
    return packer.take()
  })
  await store.write((tx) => insertChunks(tx, 'dlq', chunks))

  const opened = await Array.fromAsync(walkChunks(store.db, 'dlq', { open: true, probes: probesFor(['NEEDLE-4711']) }))
  expect(opened.flat().map((chunk) => positionOf(chunk, 0).offset)).toEqual([0n, 7n, 447n].map((n) => String(FAR + n)))
})

test("a queue's 0 is not believed while its statistics may be older than the queue, or than a job's count", async () => {
  const store = await tempStore()
  onTestFinished(() => store.close())
  const observed = { address: { vhost: '/', queue: 'dlq' }, depth: 0, feeds: [], evidence: '' }
  const poll = (entry: DlqEntry | undefined, atMs: number) =>
    tallyDlq('tasks', observed, { entry, secondsAgo: 1, disturbed: false }, atMs).entry
  const dlq = poll(poll(undefined, 100_000), 101_000)
  const open = async (atMs: number) => (await readDlqFacts(store.db, [dlq], atMs)).get(dlq.id)!.open
  expect([await open(101_000), await open(111_000)]).toEqual([null, 0])

  await store.write(async (tx) => {
    await createCopy(tx, { dlqId: dlq.id, source: 'tasks', logId: null, fingerprint: '', askedAtMs: 1, trimmedTo: {} })
    await updateCopy(tx, dlq.id, { depth: 6, depthAtMs: 200_000 })
  })
  expect([await open(201_000), await open(211_000)]).toEqual([6, 0])
})
