import { diagnose, statusOf } from './diagnose.ts'
import { known, unknown } from './figure.ts'
import { figuresOf, perConsumerFigure, unknownFigures, waitingFigure } from './figures.ts'
import { type LaneForecast, listQueued } from './lane-forecast.ts'
import { type Flow, type Memory, recall, timeOfSample } from './memory.ts'
import { meterRate } from './meter.ts'
import { keepPace, type Pace } from './pace.ts'
import { secondsUntilWait } from './queued.ts'
import type { FlowPolicy, Outlook, Reading, Trend } from './reading.ts'
import { judgeRisks } from './risk.ts'
import type { PartitionSample, QueueSample, Sample } from './sample.ts'
import { signalsOf, UNKNOWN_SIGNALS, worstLane } from './signals.ts'
import { learn, measureLoad, scaledInVain } from './story.ts'
import type { Survey } from './survey.ts'
import { surveyLog } from './survey-log.ts'
import { QUEUE_STALE_SECONDS, surveyQueue } from './survey-queue.ts'
import { formatCount } from './words.ts'

export { loadMemory, saveMemory } from './checkpoint.ts'
export { createMemory, forget, type Memory } from './memory.ts'

/** Turns a flow's next sample into a reading. Time comes only from the sample. */
export function read(memory: Memory, flowId: string, sample: Sample, policy: FlowPolicy): Reading {
  if (sample.problem !== undefined) return unreadable(sample, policy, sample.problem)
  if (sample.kind === 'log') {
    if (sample.partitions.length === 0) return unreadable(sample, policy, 'The broker listed no partitions')
    const flow = recall(memory, flowId, sample.logId, sample.atMs)
    const pace = paceOf(flow, sample, policy, 0)
    const meant = policy.commitsLastOffset ? { ...sample, partitions: sample.partitions.map(pastItsCommit) } : sample
    return conclude(flow, surveyLog(memory, flow, meant, pace), meant, policy, pace)
  }
  if (sample.ready === null || sample.unacked === null) {
    return unreadable(sample, policy, 'The broker gave no depth for this queue')
  }
  if (sample.backfill && !memory.flows.has(flowId)) readBackfill(memory, flowId, sample, policy)
  const flow = recall(memory, flowId, `queue:${flowId}`, sample.atMs)
  const pace = paceOf(flow, sample, policy, QUEUE_STALE_SECONDS)
  return conclude(flow, surveyQueue(memory, flow, sample, sample.ready + sample.unacked, pace), sample, policy, pace)
}

/** How fast a queue has lately been handing messages to its dead-letter exchange. A log does not show that. */
export function deadLetteringPerSecond(memory: Memory, flowId: string): number {
  const meter = memory.flows.get(flowId)?.story.counters?.deadLettering
  return (meter && meterRate(meter)) || 0
}

/** A probe of the record at such a commit is of one that has been processed. */
function pastItsCommit({ probe, ...partition }: PartitionSample): PartitionSample {
  const { committed, end } = partition
  return committed !== null && end !== null && committed < end ? { ...partition, committed: committed + 1n } : partition
}

/** The reading of a flow that cannot be seen. */
export function unknownReading(atMs: number, slaSeconds: number | null, reason: string): Reading {
  return {
    atMs,
    consumers: null,
    slaSeconds,
    figures: unknownFigures(reason),
    trend: 'unknown',
    status: 'unknown',
    diagnosis: {
      code: 'unknown',
      summary: /[.!?]$/.test(reason) ? reason : `${reason}.`,
      evidence: [],
      nextStep: null,
    },
    partitions: [],
    partitionCount: 0,
    signals: UNKNOWN_SIGNALS,
    perConsumerPerSecond: unknown(reason),
  }
}

function unreadable(sample: Sample, policy: FlowPolicy, reason: string): Reading {
  return { ...unknownReading(sample.atMs, policy.slaSeconds, reason), consumers: sample.consumers }
}

function paceOf(flow: Flow, sample: Sample, policy: FlowPolicy, stale: number): Pace {
  return keepPace(flow.story, timeOfSample(flow, sample.atMs), policy.slaSeconds, policy.holdSeconds ?? 0, stale)
}

function readBackfill(memory: Memory, flowId: string, sample: QueueSample, policy: FlowPolicy): void {
  const { consumers } = sample
  for (const { atMs, depth, published, completed } of sample.backfill ?? []) {
    if (atMs >= sample.atMs) return
    read(memory, flowId, { kind: 'queue', atMs, consumers, ready: depth, unacked: 0, published, completed }, policy)
  }
}

function conclude(flow: Flow, survey: Survey, sample: Sample, policy: FlowPolicy, pace: Pace): Reading {
  const { story } = flow
  const blindness = survey.unmeasurable ?? whyBlind(survey)
  if (blindness !== null) return partlyKnown(survey, sample, policy, blindness)

  judgeRisks(survey, sample.consumers, pace)
  const load = measureLoad(survey, sample)
  learn(story, survey, load, sample, pace)
  const perConsumer = perConsumerFigure(story, survey, load, policy)
  const figures = figuresOf(survey, load, perConsumer, sample.kind === 'queue', pace)
  const signals = signalsOf(story, survey, sample, figures.lossInSeconds, pace)
  const worst = worstLane(survey.forecasts)
  story.atRisk = signals.sla === 'likely' || signals.sla === 'breached' || (story.atRisk && signals.sla !== 'clear')
  const reading: Reading = {
    atMs: sample.atMs,
    consumers: sample.consumers,
    slaSeconds: policy.slaSeconds,
    figures,
    trend: trendOf(survey, worst),
    status: 'unknown',
    diagnosis: UNDIAGNOSED,
    partitions: survey.partitions,
    partitionCount: survey.partitions.length,
    signals,
    perConsumerPerSecond: perConsumer,
  }
  if (policy.downstreamLimit !== undefined) reading.downstreamLimit = policy.downstreamLimit
  if (policy.utilisation !== undefined) reading.utilisation = policy.utilisation
  if (sample.kind === 'log' && sample.groupType === 'share') reading.sharesPartitions = true
  if (scaledInVain(story, load, pace)) reading.scaledInVain = true
  const outlook = worst && outlookOf(survey, sample, pace)
  if (outlook) reading.outlook = outlook
  reading.diagnosis = diagnose({ reading, story, survey, load, sample, policy, worst, pace })
  reading.status = statusOf(reading, story)
  return survey.notes?.unreadable ? withoutTotals(reading, survey) : reading
}

const UNDIAGNOSED = unknownReading(0, null, 'Not yet diagnosed').diagnosis

function whyBlind({ lanes, notes }: Survey): string | null {
  if (lanes > 0) return null
  if (notes?.unreadable?.[0]) return notes.unreadable[0].reason
  const empty = notes?.neverCommitted?.every(({ atMost }) => atMost === 0)
  return empty ? null : 'This group has committed no offset on this topic'
}

function partlyKnown(survey: Survey, sample: Sample, policy: FlowPolicy, reason: string): Reading {
  const reading = unreadable(sample, policy, reason)
  reading.partitions = survey.partitions
  reading.partitionCount = survey.partitions.length
  if (survey.lanes > 0) reading.figures.backlog = known(survey.backlog, 'counted')
  else if (!survey.notes?.unreadable && survey.arrivals >= 0) {
    reading.figures.arrivalsPerSecond = known(survey.arrivals, 'measured')
  }
  return reading
}

/** A sum over some of the partitions would pass for good news. Bad news from them stands, whatever the rest hold. */
function withoutTotals(reading: Reading, survey: Survey): Reading {
  const missing = survey.notes?.unreadable ?? []
  const reason = `${missing.length} of ${formatCount(survey.partitions.length, 'partition')} could not be read`
  const figures = unknownFigures(reason)
  if (reading.status === 'unknown') return { ...reading, figures, trend: 'unknown' }
  const waiting = waitingFigure(survey, false)
  if (waiting.state === 'known') figures.waitingSeconds = { ...waiting, high: null }
  for (const name of ['breachInSeconds', 'lossInSeconds'] as const) {
    const figure = reading.figures[name]
    if (figure.state === 'known') figures[name] = { ...figure, low: 0 }
  }
  return { ...reading, figures }
}

function trendOf(survey: Survey, worst: LaneForecast | undefined): Trend {
  if (!worst) return Number.isNaN(survey.arrivals) ? 'unknown' : 'steady'
  return survey.forecasts.reduce((oldest, lane) => (lane.waiting > oldest.waiting ? lane : oldest)).trend
}

/** The lane that breaches first or, if none will, the one that waits longest. */
function outlookOf(survey: Survey, sample: Sample, pace: Pace): Outlook | undefined {
  let first: LaneForecast | undefined
  let firstBreach = Infinity
  for (const lane of survey.forecasts) {
    if (!lane.stopped && !(lane.throughput && lane.material)) continue
    const breach = pace.sla === null ? Infinity : secondsUntilWait(lane.line, pace.sla)
    if (first && (breach > firstBreach || (breach === firstBreach && lane.waiting <= first.waiting))) continue
    first = lane
    firstBreach = breach
  }
  if (!first) return undefined
  const { line, throughput, stopped } = first
  return {
    partition: sample.kind === 'log' ? first.id : null,
    queued: stopped ? listQueued(first, pace) : [...line.queued],
    uncommitted: line.done,
    arrivalsPerSecond: line.arrivalsPerSecond,
    capacityPerSecond: line.capacityPerSecond,
    capacityLow: stopped ? 0 : (throughput?.low ?? 0),
    capacityHigh: stopped ? 0 : (throughput?.high ?? 0),
  }
}
