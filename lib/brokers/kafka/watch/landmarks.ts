import type { Landmarks } from '../../../lag/sample.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import { listOffsets } from '../client/logs.ts'
import type { Position } from './flow.ts'
import type { LogPartition } from './log.ts'
import { lower } from './offsets.ts'
import { type Behind, frontOf } from './questions.ts'
import { FINE_STEP, type Survey, survey } from './survey.ts'

/** A timestamp lookup reads the broker's disk, and holds one of its request threads meanwhile. */
const LOOKUPS_PER_REQUEST = 1000

/** A day's backlog takes 190 fine steps in each partition, or 45 coarse ones. */
const FINELY_SURVEYED_PARTITIONS = 500
const COARSE_STEP = 0.25

interface Task {
  partition: LogPartition
  positions: Position[]
  survey: Survey
  next: IteratorResult<number, Landmarks['points']>
}

/** Dates the backlogs that were there before we looked. All partitions share each round of lookups. */
export async function findLandmarks(cluster: Cluster, behind: Behind[]): Promise<void> {
  const byPartition = Map.groupBy(
    behind.map((each) => each.position),
    (position) => position.partition,
  )
  const step = byPartition.size > FINELY_SURVEYED_PARTITIONS ? COARSE_STEP : FINE_STEP
  const waiting = [...byPartition].map(([partition, positions]): Task => {
    const from = positions.map(frontOf).reduce(lower)
    const steps = survey(from, partition.lastEnd, partition.lastEndAtMs, step)
    return { partition, positions, survey: steps, next: steps.next() }
  })

  for (const { position } of behind) position.survey = 'running'
  try {
    if (await cluster.refresh([...new Set(waiting.map((task) => task.partition.topic))])) return
    let running: Task[] = []
    while (running.length + waiting.length > 0) {
      running = await lookUp(cluster, [...running, ...waiting.splice(0, LOOKUPS_PER_REQUEST - running.length)])
    }
  } finally {
    for (const { position } of behind) if (position.survey === 'running') position.survey = 'wanted'
  }
}

/** Takes each survey one step on, and gives those that have further to go. */
async function lookUp(cluster: Cluster, tasks: Task[]): Promise<Task[]> {
  const answers = await listOffsets(
    cluster,
    'end',
    tasks.map(({ partition: { topic, id }, next }) => ({ topic, id, timestamp: BigInt(next.done ? 0 : next.value) })),
  )
  return tasks.filter((task, index) => {
    const answer = answers[index]
    if (answer === undefined || answer instanceof Fault) {
      if (!answer?.retriable) finish(task, [])
      return false
    }
    task.next = task.survey.next(
      answer.offset < 0n ? null : { offset: answer.offset, timestampMs: Number(answer.timestamp) },
    )
    if (task.next.done) finish(task, task.next.value)
    return !task.next.done
  })
}

function finish({ positions }: Task, points: Landmarks['points']): void {
  const landmarks: Landmarks | undefined = points.length > 0 ? { origin: 'timestamps', points } : undefined
  for (const position of positions) {
    position.landmarks = landmarks
    // A rewind in the meantime has asked for another survey.
    if (position.survey === 'running') position.survey = 'done'
  }
}
