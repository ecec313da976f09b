import type { Probe } from '../../../lag/sample.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import { fetchBatches } from '../client/logs.ts'
import type { Fetched } from '../wire/partition-codecs.ts'
import { readRecords, splitBatches } from '../wire/read-batches.ts'
import { DENIED_RETRY_MS, type LogPartition } from './log.ts'
import type { Behind } from './questions.ts'

const BYTES_PER_POLL = 16 * 1024 * 1024
const PARTITIONS_PER_FETCH = 250

/** Twice the Java producer's default batch. */
const SHARED_FETCH_BYTES = 32 * 1024
const LONE_FETCH_BYTES = 1024 * 1024

interface Task extends Behind {
  committed: bigint | null
}

/** Finds what stands at each commit, shortest backlog first. Keeps only an offset and a time, never a payload. */
export async function probe(cluster: Cluster, behind: Behind[]): Promise<void> {
  let queue: Task[] = behind
    .map((each) => ({ ...each, committed: each.position.committed }))
    .sort((a, b) => Number(a.end - a.from - (b.end - b.from)))
  // A batch that is larger than its share of a fetch comes back empty, unless it is the first.
  const lone: Task[] = []
  let budget = BYTES_PER_POLL

  const visit = async (tasks: Task[], maxBytes: number): Promise<void> => {
    const asks = tasks.map(({ position: { partition }, from }) => ({
      topic: partition.topic,
      id: partition.id,
      offset: from,
      maxBytes,
    }))
    const replies = await fetchBatches(cluster, asks)
    for (const [index, task] of tasks.entries()) {
      const reply = replies[index]
      if (reply === undefined || task.position.committed !== task.committed) continue
      if (reply instanceof Fault) refuse(task, reply)
      else {
        budget -= reply.batches.length
        if (take(task, reply, tasks.length === 1) === 'unfinished') lone.push(task)
      }
    }
  }

  for (const { position } of behind) position.probing = true
  try {
    queue = queue.filter((task) => !isDenied(task))
    if (queue.length === 0 || (await cluster.refresh([...new Set(queue.map((task) => task.position.log.name))]))) return
    while (queue.length > 0 && budget > 0) {
      const { round, rest } = nextRound(queue)
      await visit(round, SHARED_FETCH_BYTES)
      queue = rest
    }
    for (const task of lone) if (budget > 0) await visit([task], task.position.probe ? LONE_FETCH_BYTES : 1)
  } finally {
    for (const { position } of behind) position.probing = false
  }
}

/** A fetch can hold only one offset of a partition. */
function nextRound(queue: Task[]): { round: Task[]; rest: Task[] } {
  const round = new Map<LogPartition, Task>()
  const rest: Task[] = []
  for (const task of queue) {
    const { partition } = task.position
    if (round.size < PARTITIONS_PER_FETCH && !round.has(partition)) round.set(partition, task)
    else rest.push(task)
  }
  return { round: [...round.values()], rest }
}

function isDenied({ position }: Task): boolean {
  const denial = position.log.readDenied
  if (!denial || Date.now() > denial.untilMs) return false
  position.probe = { found: 'unreadable', reason: denial.fault.problem.message }
  return true
}

function refuse({ position }: Task, fault: Fault): void {
  if (fault.denied) position.log.readDenied = { fault, untilMs: Date.now() + DENIED_RETRY_MS }
  // Retention has moved the start since it was read.
  if (fault.id === 'OFFSET_OUT_OF_RANGE') position.partition.start = null
  else if (!fault.retriable) position.probe = { found: 'unreadable', reason: fault.problem.message }
}

function take(task: Task, reply: Fetched, wasAlone: boolean): 'finished' | 'unfinished' {
  const { position } = task
  position.log.readDenied = undefined
  const found = firstDeliverable(reply, task.from, position.probe)
  if (!found) return wasAlone || task.from >= reply.stable ? 'finished' : 'unfinished'
  position.probe = found
  if (!('upTo' in found)) return 'finished'
  position.partition.hasMarkers = true
  // The log may have grown since its end was read, and a sample must not speak of offsets past its own end.
  if (found.upTo > task.end) found.upTo = task.end
  task.from = found.upTo
  return found.upTo >= task.end || found.upTo >= reply.stable ? 'finished' : 'unfinished'
}

/** Undefined when the reply holds no whole batch. `earlier` is what is known of the offsets before `from`. */
export function firstDeliverable(reply: Fetched, from: bigint, earlier: Probe | undefined): Probe | undefined {
  let aborted = earlier?.found === 'aborted-only'
  let upTo = from
  for (const batch of splitBatches(reply)) {
    if (batch.next <= from) continue
    const records = batch.kind === 'data' ? readRecords(batch, from, 1) : []
    if (typeof records === 'string') return { found: 'unreadable', reason: `The batch cannot be read: ${records}.` }
    if (records[0]) {
      const { offset, timestampMs } = records[0]
      if (timestampMs === null) return { found: 'unreadable', reason: 'The record has no timestamp.' }
      return { found: 'record', offset, timestampMs }
    }
    aborted ||= batch.kind === 'aborted'
    upTo = batch.next
  }
  return upTo > from ? { found: aborted ? 'aborted-only' : 'markers-only', upTo } : undefined
}
