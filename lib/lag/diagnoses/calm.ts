import { FIRST_SIGHT } from '../lane.ts'
import type { Diagnosis } from '../reading.ts'
import type { Notes } from '../survey.ts'
import { formatCount, formatSeconds } from '../words.ts'
import { backlogEvidence, type Case, namePartitions } from './case.ts'

const HEALTHY: Diagnosis = { code: 'healthy', summary: 'Consumers are keeping up.', evidence: [], nextStep: null }
const EMPTY: Diagnosis = { ...HEALTHY, summary: 'Nothing is waiting.' }
const HOLDING: Diagnosis = { ...HEALTHY, summary: 'Messages are leaving this retry tier when they are due.' }
const IDLE: Diagnosis = { code: 'idle', summary: 'Nothing is arriving or waiting.', evidence: [], nextStep: null }

export function partlyUnreadable({ survey }: Case): Diagnosis | undefined {
  const missing = survey.notes?.unreadable
  if (!missing) return undefined
  return {
    code: 'unknown',
    summary: `${namePartitions(missing.map(({ id }) => id))} could not be read.`,
    evidence: [
      ...new Set(missing.map(({ reason }) => reason)),
      `The other partitions hold ${formatCount(survey.backlog, 'unprocessed message')}.`,
    ],
    nextStep: 'Check the brokers that lead these partitions.',
  }
}

export function measuring(found: Case): Diagnosis | undefined {
  const { survey, sample } = found
  const unmeasured = survey.forecasts.some(
    (lane) => !lane.throughput && (lane.material || lane.lane.rest === FIRST_SIGHT),
  )
  if (!unmeasured && !survey.unpaced) return undefined
  const evidence = [backlogEvidence(found)]
  if (sample.consumers !== 0 || survey.drain > 0) {
    const summary = 'There is a backlog, and Lagwise is measuring how fast it drains.'
    return { code: 'unknown', summary, evidence, nextStep: null }
  }
  // An old backlog pages at first sight, and that page has to say what is known.
  return {
    code: 'unknown',
    summary: 'There is a backlog and no consumer is connected; Lagwise is watching whether it moves.',
    evidence,
    nextStep: 'Start the consumers, unless they work without staying connected, as Flink does.',
  }
}

export function possibleMarker({ survey }: Case): Diagnosis | undefined {
  const partition = survey.notes?.maybeMarker
  if (partition === undefined) return undefined
  return {
    code: 'possible-marker',
    summary: `Partition ${partition} rests one offset short of its end, which is possibly a transaction marker.`,
    evidence: ['Offsets alone cannot tell a marker from one stuck message.'],
    nextStep: 'Give Lagwise Read on the topic, and it will look.',
  }
}

export function idleConsumers({ reading }: Case): Diagnosis | undefined {
  const partitions = reading.partitionCount
  const idle = (reading.consumers ?? 0) - partitions
  if (partitions === 0 || idle <= 0 || reading.sharesPartitions) return undefined
  return {
    code: 'idle-consumers',
    summary: `Consumers are keeping up, but ${idle} of ${reading.consumers} ${idle === 1 ? 'has' : 'have'} no partition to read.`,
    evidence: [`The topic has ${formatCount(partitions, 'partition')}, and each goes to one consumer.`],
    nextStep: `Scale down to ${partitions}, unless the others are standbys, or add partitions.`,
  }
}

export function calm({ survey, sample, pace }: Case): Diagnosis {
  if (survey.backlog > 0) return pace.hold > 0 ? HOLDING : HEALTHY
  if (survey.arrivals === 0) return IDLE
  return Number.isNaN(survey.arrivals) || sample.consumers === 0 ? EMPTY : HEALTHY
}

/** What a careful reader should know about the figures, whatever the diagnosis. */
export function caveats({ neverCommitted, undeliverable, skewSeconds }: Notes): string[] {
  const uncounted = neverCommitted?.filter(({ atMost }) => atMost !== 0).map(({ id }) => id) ?? []
  const found: string[] = []
  if (uncounted.length > 0) found.push(`${namePartitions(uncounted)}: no commit yet, so not counted.`)
  if (undeliverable) {
    const what = undeliverable.found === 'markers-only' ? 'transaction markers' : 'aborted records'
    found.push(`Partition ${undeliverable.id} has only ${what} left, which are not counted.`)
  }
  if (skewSeconds !== undefined) {
    const side = skewSeconds > 0 ? 'after' : 'before'
    found.push(
      `The oldest message is stamped ${formatSeconds(Math.abs(skewSeconds))} ${side} it arrived; waiting goes by its arrival.`,
    )
  }
  return found
}
