import type { LaneForecast } from '../lane-forecast.ts'
import type { Diagnosis } from '../reading.ts'
import { scaledInVain } from '../story.ts'
import { formatCount, formatRate, formatSeconds } from '../words.ts'
import { backlogEvidence, type Case, ownerEvidence, rateEvidence } from './case.ts'
import { withRemedy } from './remedy.ts'

/** Rates closer than this are the same rate. */
const MARGIN = 1.02

/** Why a flow that is moving has a backlog, and whether it will clear. */
export function backlogged(found: Case): Diagnosis | undefined {
  const { load, reading } = found
  if (load.busy.length === 0) return undefined
  const losing = load.busy.filter(({ line }) => line.arrivalsPerSecond > MARGIN * line.capacityPerSecond)
  const gaining = load.busy.some(({ line }) => line.capacityPerSecond > MARGIN * line.arrivalsPerSecond)
  const threatened = found.story.atRisk || reading.signals.sla === 'possible' || reading.signals.rising === true
  const { catchUpSeconds } = reading.figures
  if (losing.length === 0 && gaining && catchUpSeconds.state === 'known') return absorbing(found, catchUpSeconds.value)
  if (losing.length === 0 && !threatened) return steadyDelay(found)
  return downstreamBound(found) ?? hotPartition(found, losing) ?? partitionCeiling(found) ?? underCapacity(found)
}

function evidenceOf(found: Case): string[] {
  return [...rateEvidence(found), backlogEvidence(found)]
}

function absorbing(found: Case, seconds: number): Diagnosis {
  const tooSlow = found.story.atRisk
  const summary = `The backlog is draining and clears in ${formatSeconds(seconds)}${tooSlow ? ', too slowly for the SLA' : ''}.`
  const diagnosis: Diagnosis = { code: 'absorbing-spike', summary, evidence: evidenceOf(found), nextStep: null }
  return tooSlow ? withRemedy(diagnosis, found) : diagnosis
}

function steadyDelay(found: Case): Diagnosis {
  const { survey } = found
  const summary = `Consumers are keeping pace, a steady ${formatSeconds(survey.waiting)} behind.`
  const diagnosis: Diagnosis = { code: 'healthy', summary, evidence: evidenceOf(found), nextStep: null }
  if (survey.waitingHigh < Infinity) return diagnosis
  const unsure = 'Consumers only match arrivals, so the backlog is not clearing.'
  return withRemedy({ ...diagnosis, code: 'under-capacity', summary: unsure }, found)
}

function downstreamBound(found: Case): Diagnosis | undefined {
  const { story, load, pace } = found
  const { scaled } = story
  if (!scaled || !scaledInVain(story, load, pace)) return undefined
  return {
    code: 'downstream-bound',
    summary: `Consumers went from ${scaled.consumers} to ${load.working} and got no more done, so the limit is in something they call.`,
    evidence: [`They processed ${formatRate(scaled.capacity)} before scaling.`, ...evidenceOf(found)],
    nextStep: 'Stop scaling: it only adds load. Look at the database, API or lock that the consumers share.',
  }
}

function hotPartition(found: Case, losing: LaneForecast[]): Diagnosis | undefined {
  const { survey } = found
  if (losing.length === 0 || losing.length > survey.lanes / 2) return undefined
  const hottest = losing.reduce((a, b) => (b.line.arrivalsPerSecond > a.line.arrivalsPerSecond ? b : a))
  const arrivals = hottest.line.arrivalsPerSecond
  const others = (survey.arrivals - arrivals) / (survey.lanes - 1)
  if (!(arrivals > 2 * others)) return undefined
  const percent = Math.min(Math.round((100 * arrivals) / survey.arrivals), 100)
  return {
    code: 'hot-partition',
    summary: `Partition ${hottest.id} gets ${percent}% of the messages, more than its consumer can process.`,
    evidence: [
      `It receives ${formatRate(arrivals)} and drains ${formatRate(hottest.line.capacityPerSecond)}.`,
      ...ownerEvidence(found, hottest.id),
      backlogEvidence(found),
    ],
    nextStep: 'Find the hot key and spread it, or speed up the handler. A partition cannot use a second consumer.',
  }
}

function partitionCeiling(found: Case): Diagnosis | undefined {
  const { reading, survey } = found
  const partitions = reading.partitionCount
  if (partitions === 0 || reading.sharesPartitions || (reading.consumers ?? 0) < partitions) return undefined
  // With one consumer a partition, a slowdown is still a slowdown, and undoing it is the remedy.
  if (whatChanged(found).slowed) return undefined
  const idle = (reading.consumers ?? 0) - partitions
  const who =
    partitions === 1
      ? 'The only partition can have one consumer, which processes'
      : 'Every partition has its own consumer, and together they process'
  const diagnosis: Diagnosis = {
    code: 'partition-ceiling',
    summary: `${who} ${formatRate(found.load.capacity)} of the ${formatRate(survey.arrivals)} arriving.`,
    evidence: [
      `${formatCount(reading.consumers ?? 0, 'consumer')} for ${formatCount(partitions, 'partition')}${idle > 0 ? `: ${idle} idle` : ''}.`,
      ...whatChanged(found).evidence,
      backlogEvidence(found),
    ],
    nextStep: null,
  }
  return withRemedy(diagnosis, found)
}

function whatChanged({ story, survey, load }: Case): { rose: boolean; slowed: boolean; evidence: string[] } {
  const usual = story.usualArrivals
  if (usual === null) return { rose: false, slowed: false, evidence: [] }
  const perConsumer = load.capacity / (load.working || 1)
  const allBusy = load.busy.length === survey.lanes
  const rose = survey.arrivals > 1.2 * usual
  const slowed = load.capacity < 0.9 * usual || (allBusy && perConsumer < 0.7 * story.usualPerConsumer)
  const before = usual < survey.arrivals / 100 ? 'next to nothing was arriving' : `it kept up with ${formatRate(usual)}`
  return { rose, slowed, evidence: [`Before the backlog, ${before}.`] }
}

function underCapacity(found: Case): Diagnosis {
  const { survey, load } = found
  const { rose, slowed, evidence } = whatChanged(found)
  const causes = [...(rose ? ['arrivals rose'] : []), ...(slowed ? ['they slowed down'] : [])]
  const cause = causes.length > 0 ? ` because ${causes.join(' and ')}` : ''
  const rates = `${formatRate(survey.arrivals)} in, ${formatRate(load.capacity)} out`
  const summary = `Consumers are not keeping up${cause}${Number.isNaN(survey.arrivals + load.capacity) ? '' : `: ${rates}`}.`
  const diagnosis = withRemedy(
    { code: 'under-capacity', summary, evidence: [...evidence, backlogEvidence(found)], nextStep: null },
    found,
  )
  // Mending the consumers would not bring them up to arrivals that have risen too.
  if (!slowed || rose) return diagnosis
  return {
    ...diagnosis,
    evidence: [...diagnosis.evidence, `Failing a fix: ${diagnosis.nextStep}`],
    nextStep: 'Find what slowed them: a deploy, a lost consumer or a slow dependency.',
  }
}
