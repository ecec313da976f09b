import type { Outcome, Redrive, RedriveEnd } from '../../dead-letter-access.ts'
import type { Cluster } from '../client/cluster.ts'
import { orThrow } from '../client/fault.ts'
import { Slabs } from '../wire/slabs.ts'
import { failed, Lanes } from './lanes.ts'
import { CHUNK_BYTES, type Pick, pickLetters, type Ready, sizeOf } from './picks.ts'
import { Producer, plainIdentity } from './producer.ts'
import { Transactions } from './transactions.ts'

/** A quota's delay counts against a transaction's timeout, so transactions start small and grow while it is short. */
const FIRST_BYTES = 512 * 1024
const BEARABLE_THROTTLE_MS = 5000

/** Two sets of connections, so that the next letters are read while the last are written. */
interface Clusters {
  reads: Cluster
  writes: Cluster
}

interface Sender {
  dlq: string
  pass: Redrive
  lanes: Lanes
  producer: Producer
  transactions: Transactions | null
}

export async function redrive({ reads, writes }: Clusters, name: string, pass: Redrive): Promise<RedriveEnd> {
  const { signal } = pass
  signal.throwIfAborted()
  const dlq = orThrow(await reads.describe(name))
  const transactions = await Transactions.start(writes, pass.jobId, signal)
  const cursor = (await transactions?.cursor(name)) ?? new Map<number, bigint>()
  const producer = new Producer(writes, transactions?.identity ?? (await plainIdentity(writes, signal)), signal)
  const sender: Sender = { dlq: name, pass, lanes: new Lanes(writes, signal), producer, transactions }
  const guarantee = transactions ? 'exactly-once' : 'at-least-once'

  const slabs = new Slabs()
  const chunks = pickLetters(reads, dlq, cursor, pass, slabs)
  const nextChunk = readAhead(chunks)
  let ready: Pick[] = []
  let budgetBytes = FIRST_BYTES
  try {
    for (;;) {
      if (ready.length === 0) ready = await nextChunk()
      if (ready.length === 0) return { finished: true, guarantee }
      // What an earlier pass committed and did not live to record needs no allowance, even if the job is now stopping.
      const sentBefore = ready.filter(isSent)
      if (sentBefore.length > 0) {
        await pass.record(sentBefore)
        ready = ready.filter((pick) => !isSent(pick))
        continue
      }
      const allowed = await pass.allowance()
      signal.throwIfAborted()
      if (allowed === 0) return { finished: false, guarantee }
      const bytes = ready.reduce((sum, pick) => sum + sizeOf(pick), 0)
      if (ready.length < allowed && bytes < CHUNK_BYTES / 2) ready = ready.concat(await nextChunk())
      const batch = ready.splice(0, Math.min(allowed, countWithin(ready, budgetBytes)))
      const { throttledMs } = writes
      await sendBatch(sender, batch)
      const sentBytes = batch.reduce((sum, pick) => sum + sizeOf(pick), 0)
      const bearable = writes.throttledMs - throttledMs <= BEARABLE_THROTTLE_MS
      budgetBytes = bearable ? Math.max(budgetBytes, 2 * sentBytes) : sentBytes / 2
      // Letters are sent in the order that they were prepared in, so all before this one are done with.
      const last = batch.findLast(isReady)
      if (last) slabs.freeBefore(last.outgoing.content)
    }
  } finally {
    chunks.return().catch(() => {})
  }
}

/** How many of the first picks fit, and never none. */
function countWithin(picks: Pick[], bytes: number): number {
  let left = bytes
  const over = picks.findIndex((pick) => {
    left -= sizeOf(pick)
    return left < 0
  })
  return over < 0 ? picks.length : Math.max(over, 1)
}

function cursorPast(ready: Ready[]): Map<number, bigint> {
  const lasts = ready.filter(({ partition }, index) => partition !== ready[index + 1]?.partition)
  return new Map(lasts.map(({ partition, offset }) => [partition, offset + 1n]))
}

function isReady(pick: Pick): pick is Ready {
  return 'outgoing' in pick
}

function isSent(pick: Pick): pick is Outcome {
  return 'result' in pick && pick.result === 'sent'
}

/** Gives the chunks one by one, always with the next on its way, and then empty ones. */
function readAhead(chunks: AsyncGenerator<Pick[], void>): () => Promise<Pick[]> {
  let ahead: Promise<IteratorResult<Pick[], void>> | undefined
  return async (): Promise<Pick[]> => {
    const { value } = await (ahead ?? chunks.next())
    ahead = chunks.next()
    // A failure is met when that chunk's turn comes.
    ahead.catch(() => {})
    return value ?? []
  }
}

async function sendBatch(sender: Sender, picks: Pick[]): Promise<void> {
  const { dlq, pass, producer, transactions } = sender
  const ready = picks.filter(isReady)
  const outgoing = ready.map((pick) => pick.outgoing)
  const { lanes, failures } = await sender.lanes.sort(outgoing)
  const unsent = [...picks.filter((pick): pick is Outcome => 'result' in pick), ...failures]
  if (lanes.length === 0) return pass.record(unsent)

  let refused: Outcome[]
  try {
    const denied = await transactions?.begin(lanes)
    refused = [
      ...lanes.flatMap((lane) =>
        denied?.has(lane.topic) ? failed(lane.letters, denied.get(lane.topic)?.text ?? '') : [],
      ),
      ...(await producer.send(lanes.filter((lane) => !denied?.has(lane.topic)))),
    ]
    // Stored before the cursor passes them, so that a pending letter behind the cursor is always one that was sent.
    if (unsent.length + refused.length > 0) await pass.record([...unsent, ...refused])
    await transactions?.commit(dlq, cursorPast(ready))
  } catch (error) {
    await transactions?.abandon()
    throw error
  }
  const left = new Set([...failures, ...refused].map((outcome) => outcome.id))
  await pass.record(outgoing.filter(({ id }) => !left.has(id)).map(({ id }) => ({ id, result: 'sent' })))
}
