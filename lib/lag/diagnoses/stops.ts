import type { Diagnosis } from '../reading.ts'
import { formatCount, formatSeconds } from '../words.ts'
import { backlogEvidence, type Case, namePartitions, ownerEvidence } from './case.ts'
import { rebalancing, redeliveryLoop } from './events.ts'

/** Why a flow, or part of it, is processing nothing. */
export function stopped(found: Case): Diagnosis | undefined {
  const { survey, sample, story, pace } = found
  const lanes = survey.forecasts.filter((lane) => lane.stopped).sort((a, b) => b.waiting - a.waiting)
  const [oldest] = lanes
  if (!oldest) return isDeserted(found) ? noConsumers(found, null) : undefined
  const still = formatSeconds(oldest.stillSeconds)
  const ids = lanes.map((lane) => lane.id)
  const othersMove = survey.drain > 0 || lanes.length < survey.lanes / 2
  if (survey.notes?.openTransactions?.includes(oldest.id)) return openTransaction(found, oldest.id, still)
  if (sample.consumers === 0 && !(survey.drain > 0)) return noConsumers(found, still)
  const particular = rebalancing(found) ?? redeliveryLoop(found) ?? prefetchFull(found, still)
  if (particular) return particular
  // A lone partition has no others to be told from, and consumers that are just back have had no time to commit.
  const justBack = pace.now - (story.emptyAt ?? -Infinity) < pace.patience
  if (sample.kind === 'log' && (othersMove || (survey.lanes === 1 && !justBack)))
    return stalledPartition(found, ids, still)
  return {
    code: 'stalled',
    summary: `Consumers ${sample.consumers ? 'are connected but ' : ''}have finished nothing for ${still}.`,
    evidence: [backlogEvidence(found), ...(sample.kind === 'log' ? ownerEvidence(found, oldest.id) : [])],
    nextStep:
      "Unless a deploy is under way, check the consumers' logs and whatever they call; restart them if they hang.",
  }
}

/** No need to wait for a commit to be overdue, unless this is a flow that works without being connected. */
function isDeserted({ sample, survey, story, pace }: Case): boolean {
  if (sample.consumers !== 0 || survey.waiting === 0 || pace.hold > 0) return false
  if (sample.kind === 'queue') return !(survey.drain > 0) || story.hadConsumers
  return story.hadConsumers && story.reset?.how !== 'skipped'
}

function noConsumers(found: Case, still: string | null): Diagnosis {
  return {
    code: 'no-consumers',
    summary: `No consumer is connected${still ? `, and nothing has been processed for ${still}` : ''}.`,
    evidence: [backlogEvidence(found)],
    nextStep: 'Start the consumers, or find out why they exit. If nobody reads this any more, retire the flow.',
  }
}

function openTransaction(found: Case, partition: number, still: string): Diagnosis {
  return {
    code: 'open-transaction',
    summary: `A producer's open transaction has blocked partition ${partition} for ${still}.`,
    evidence: ['The commit is at the last stable offset, past which consumers may not read.', backlogEvidence(found)],
    nextStep: 'The consumers are not at fault. Find the producer with kafka-transactions.sh, and restart or abort it.',
  }
}

function prefetchFull(found: Case, still: string): Diagnosis | undefined {
  const { sample } = found
  if (sample.kind !== 'queue' || !sample.unacked || sample.prefetch === null) return undefined
  // Where the prefetch is not known, ready messages that the broker does not hand out show that it is full.
  if (sample.prefetch === undefined ? !sample.ready : sample.unacked < sample.prefetch) return undefined
  return {
    code: 'prefetch-full',
    summary: `Consumers hold ${formatCount(sample.unacked, 'message')}, all they may, and have acknowledged none for ${still}.`,
    evidence: [backlogEvidence(found)],
    nextStep:
      'Look for a handler that hangs or a path that never acknowledges. Restarting a consumer requeues what it holds.',
  }
}

function stalledPartition(found: Case, ids: number[], still: string): Diagnosis {
  const { sample, survey } = found
  const [id = 0] = ids
  const commit = sample.kind === 'log' ? sample.partitions.find((partition) => partition.id === id)?.committed : null
  const others = survey.drain > 0 ? ' while the others move' : ''
  return {
    code: 'stalled-partition',
    summary: `${namePartitions(ids)} ${ids.length === 1 ? 'has' : 'have'} been stuck for ${still}${others}, probably on a poison pill.`,
    evidence: [
      ...(commit == null ? [] : [`Partition ${id} is stuck at offset ${commit}.`]),
      ...ownerEvidence(found, id),
      backlogEvidence(found),
    ],
    nextStep:
      "Read that record and its consumer's log, then fix the handler or dead-letter the record. More consumers will not help.",
  }
}
