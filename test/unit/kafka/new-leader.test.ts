import { expect, test, vi } from 'vitest'
import type { Cluster } from '../../../lib/brokers/kafka/client/cluster.ts'
import { faultOf } from '../../../lib/brokers/kafka/client/fault.ts'
import { fetchBatches, listOffsets } from '../../../lib/brokers/kafka/client/logs.ts'
import { finders } from '../../../lib/brokers/kafka/letters/finder.ts'
import { scan } from '../../../lib/brokers/kafka/letters/scan.ts'
import { Slabs } from '../../../lib/brokers/kafka/wire/slabs.ts'
import { writeBatch, writeContent } from '../../../lib/brokers/kafka/wire/write-batch.ts'

// For a moment after an election, the leader's high watermark is behind the last one's. No real broker holds that still.
vi.mock('../../../lib/brokers/kafka/client/logs.ts')

const LEADER_NOT_AVAILABLE = 5
const topic = { name: 'orders-dlt', id: 'id', leaders: [1] } as any
const cluster = { describe: async () => topic } as unknown as Cluster
const { signal } = new AbortController()

/** A log of three records, whose first `behind` fetches find only two settled. `lists` is its end meanwhile. */
function lagBehind(behind: number, lists: 'refusal' | 2n) {
  let fetches = 0
  vi.mocked(fetchBatches).mockImplementation(async (_, [ask]) => {
    const stable = ++fetches > behind ? 3n : 2n
    const slabs = new Slabs()
    const content = writeContent({ key: null, body: Buffer.from('x'), headers: [], timestampMs: null }, slabs)
    const about = { producerId: -1n, producerEpoch: -1, sequence: -1, transactional: false }
    const batch = writeBatch([content], { ...about, timestampMs: 1, compress: false }, slabs)
    batch.writeBigInt64BE(ask!.offset)
    return [{ errorCode: 0, stable, aborted: [], batches: ask!.offset < stable ? batch : Buffer.alloc(0) }]
  })
  vi.mocked(listOffsets).mockImplementation(async (_, which) => {
    const meanwhile = which !== 'start' && fetches > 0 && fetches <= behind
    if (meanwhile && lists === 'refusal') return [faultOf(LEADER_NOT_AVAILABLE, 'the partition')]
    return [{ errorCode: 0, offset: which === 'start' ? 0n : meanwhile ? lists : 3n } as any]
  })
}

async function scanFrom(cursor: string | null) {
  const offsets: bigint[] = []
  const { partial } = await scan(cluster, topic.name, {
    jobId: 'job',
    allowRotation: false,
    signal,
    cursor,
    allowance: async () => 100,
    async keep(letters, next) {
      offsets.push(...letters.map(({ position }) => position!.offset))
      cursor = next
    },
  })
  return { offsets, partial, cursor }
}

test('a scan waits for a new leader to catch up', async () => {
  lagBehind(6, 'refusal')
  expect(await scanFrom(null)).toMatchObject({ offsets: [0n, 1n, 2n], partial: null })
})

test('a scan leaves to the next one what a deposed leader does not have', async () => {
  lagBehind(Infinity, 2n)
  const first = await scanFrom(null)
  expect(first).toMatchObject({ offsets: [0n, 1n], partial: expect.stringContaining('past offset 2') })
  lagBehind(0, 2n)
  expect(await scanFrom(first.cursor)).toMatchObject({ offsets: [2n], partial: null })
})

test('a re-drive does not take a record that a new leader has yet to settle for gone', async () => {
  lagBehind(3, 'refusal')
  const finder = finders(cluster, topic, signal)(0)
  await finder.moveTo(2n)
  expect(finder.find(2n)).toMatchObject({ offset: 2n })
})
