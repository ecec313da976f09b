import { formatCount, formatSeconds } from '../lag/words.ts'
import { SKIPPED } from './conventions/lagwise-skip.ts'
import { type Message, textHeader } from './message.ts'
import { type Preview, previewInPlace, type Warning } from './preview.ts'

/** Moves one group's commit on one partition from `from` to just past `through`. Stored as JSON. */
export interface Skip {
  group: string
  topic: string
  partition: number
  from: string
  through: string
  /** The last record's `ref`, which no topic made anew under this name would have. */
  lastRef: string
  /** Where the copies go. Null is the archive. */
  dlq: { topic: string; partition: number } | null
  waitSeconds: number
}

/** Twice what a Java consumer takes in one poll, and so more than usually stands between a commit and its culprit. */
export const MOST_SKIPPED = 1000

// Two texts make two causes, so that the bystanders can be re-driven without the culprit.
const CULPRIT = 'Skipped as the record that stalled its partition'
const BYSTANDER = 'Skipped on the way to the record that stalled its partition'

export function copyOf(message: Message, offset: bigint, skip: Skip): Message {
  const stamps: Record<keyof typeof SKIPPED, unknown> = {
    topic: skip.topic,
    partition: skip.partition,
    offset,
    group: skip.group,
    error: String(offset) === skip.through ? CULPRIT : BYSTANDER,
    timestamp: message.timestampMs,
  }
  const added = Object.entries(SKIPPED).flatMap(([field, name]) => {
    const value = stamps[field as keyof typeof SKIPPED]
    return value === null ? [] : [textHeader(name, String(value), 'bytes')]
  })
  // With its old timestamp, the DLQ's retention might delete it at once.
  return { ...message, headers: [...message.headers, ...added], timestampMs: null }
}

export interface SkipCircumstances {
  total: number
  members: number
  moving: boolean
  dlqIsCompacted: boolean
}

export function previewSkip(skip: Skip, { total, members, moving, dlqIsCompacted }: SkipCircumstances): Preview {
  const { group, partition, from, through, dlq } = skip
  const rule = `Kafka lets an offset be moved only while its group has no members, and ${group} has ${members || 'none'}.`
  const warnings: Warning[] = [
    members > 0
      ? {
          code: 'has-members',
          message: `${rule} Start this, then stop all of its consumers: it waits up to ${formatSeconds(skip.waitSeconds)} for that, and gives up if the commit moves.`,
        }
      : {
          code: 'no-members',
          message: `${rule} Keep its consumers stopped until this is done, also those that never join, such as Flink's: they would write the old offset back.`,
        },
  ]
  if (moving) warnings.push({ code: 'moving', message: `Partition ${partition} does not look stalled.` })
  if (total > 1) {
    const message = `This also passes over the ${formatCount(total - 1, 'record')} before offset ${through}. The consumer may have processed some without committing, so sending them back may repeat them.`
    warnings.push({ code: 'bystanders', message })
  }
  const selection = `${formatCount(total, 'record')} of partition ${partition}. The commit of ${group} moves from ${from} to ${BigInt(through) + 1n}`
  return {
    ...previewInPlace(selection, warnings),
    targets: dlq ? [{ name: dlq.topic, count: total, exists: true, consumers: null, otherGroups: [] }] : [],
    headersAdded: dlq ? Object.values(SKIPPED) : [],
    blocker: dlqIsCompacted
      ? `${dlq?.topic} is compacted, and would keep only the last record of each key. Choose the archive.`
      : null,
  }
}

export function previewUnskip({ topic, partition }: Skip, total: number): Preview {
  const message = `They go to the end of partition ${partition} of ${topic}. Every group on it gets them, and one that still cannot process them will stall again.`
  return previewInPlace(`${formatCount(total, 'record')} that a skip archived`, [{ code: 'other-groups', message }])
}
