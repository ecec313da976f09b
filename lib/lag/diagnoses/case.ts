import type { LaneForecast } from '../lane-forecast.ts'
import type { Story } from '../memory.ts'
import type { Pace } from '../pace.ts'
import type { Diagnosis, FlowPolicy, Reading } from '../reading.ts'
import type { Sample } from '../sample.ts'
import type { Load } from '../story.ts'
import type { Survey } from '../survey.ts'
import { formatCount, formatRate, formatSeconds } from '../words.ts'

/** Everything that a diagnosis may go by. */
export interface Case {
  /** Complete but for its diagnosis and status. */
  reading: Reading
  story: Story
  survey: Survey
  load: Load
  sample: Sample
  policy: FlowPolicy
  worst: LaneForecast | undefined
  pace: Pace
}

/** Gives its diagnosis if it fits the case. */
export type Finding = (found: Case) => Diagnosis | undefined

/** `Partition 3`, `Partitions 3 and 5`, `Partitions 0, 1, 2 and 9 more`. */
export function namePartitions(ids: number[]): string {
  if (ids.length === 1) return `Partition ${ids[0]}`
  const listed = ids.length > 4 ? [...ids.slice(0, 3), `${ids.length - 3} more`] : ids
  return `Partitions ${listed.slice(0, -1).join(', ')} and ${listed.at(-1)}`
}

export function backlogEvidence({ survey }: Case): string {
  const backlog = `The backlog is ${formatCount(survey.backlog, 'message')}`
  const atLeast = survey.waitingHigh === Infinity
  if (atLeast && survey.waiting === 0) return `${backlog}, of unknown age.`
  return `${backlog}; the oldest has waited ${atLeast ? 'at least ' : ''}${formatSeconds(survey.waiting)}.`
}

export function rateEvidence({ survey, load }: Case): string[] {
  if (Number.isNaN(survey.arrivals + load.capacity)) return []
  return [`Messages arrive at ${formatRate(survey.arrivals)} and are processed at ${formatRate(load.capacity)}.`]
}

export function ownerEvidence({ sample }: Case, partition: number): string[] {
  if (sample.kind !== 'log' || !sample.members) return []
  const owner = sample.members.find((member) => member.partitions.includes(partition))
  if (!owner) return [`No member is assigned partition ${partition}.`]
  return [`Partition ${partition} is assigned to ${owner.clientId} on ${owner.host} (member ${owner.id}).`]
}
