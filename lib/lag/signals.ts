import type { Figure } from './figure.ts'
import { FIRST_SIGHT, overdueAfter } from './lane.ts'
import type { LaneForecast } from './lane-forecast.ts'
import type { Story, Tally } from './memory.ts'
import { meterRate, meterSeconds } from './meter.ts'
import { clamp, type Pace } from './pace.ts'
import type { Risk, Signals } from './reading.ts'
import { outlastsDeploy } from './risk.ts'
import type { Sample } from './sample.ts'
import { isNews } from './story.ts'
import type { Survey } from './survey.ts'

/** A flow that dead-letters more than this share of its messages is failing. */
export const FAILING_SHARE = 0.05
/** A loss further off than this can wait for working hours. */
const LOSS_HORIZON_SECONDS = 12 * 3600
const RISKS: Risk[] = ['clear', 'unknown', 'possible', 'likely', 'breached']

export const UNKNOWN_SIGNALS: Signals = {
  sla: 'unknown',
  rising: 'unknown',
  stalled: 'unknown',
  noConsumers: 'unknown',
  loss: 'unknown',
  failing: 'unknown',
  quietSeconds: null,
  quietAtLeast: true,
}

/** The lane that a person should hear about first. */
export function worstLane(forecasts: LaneForecast[]): LaneForecast | undefined {
  let worst: LaneForecast | undefined
  for (const lane of forecasts) {
    if (!worst) worst = lane
    const order =
      RISKS.indexOf(lane.risk) - RISKS.indexOf(worst.risk) ||
      Number(lane.stopped) - Number(worst.stopped) ||
      lane.waiting - worst.waiting
    if (order > 0) worst = lane
  }
  return worst
}

export function signalsOf(story: Story, survey: Survey, sample: Sample, lossIn: Figure, pace: Pace): Signals {
  const { forecasts } = survey
  // A commit that stays past the end of its log says nothing of where the consumer is.
  const astray = story.reset?.how === 'beyond-end' && story.reset.at === pace.now
  const partial = survey.notes?.unreadable !== undefined
  // What is absent from the lanes that can be judged may yet be true of the others.
  const otherwise =
    partial || forecasts.some((lane) => lane.lane.rest === FIRST_SIGHT && !lane.stopped) ? 'unknown' : false
  const risk = worstLane(forecasts)?.risk ?? 'clear'
  const stalledWithin = (seconds: number): boolean =>
    forecasts.some((lane) => lane.stopped && isStall(lane, Math.min(lane.stillSeconds, seconds), pace))
  const stopped = forecasts.some((lane) => lane.stopped) ? 'unknown' : otherwise
  const abandoned = sample.consumers === 0
  return {
    sla: risk === 'clear' && (partial || astray) && pace.sla !== null ? 'unknown' : risk,
    rising: rising(story, forecasts, pace) || otherwise,
    // Consumers that have just come back get their time to start.
    stalled: abandoned ? stopped : stalledWithin(pace.now - (story.emptyAt ?? -Infinity)) || stopped,
    noConsumers: abandoned ? stalledWithin(Infinity) || stopped : sample.consumers === null && stopped,
    loss: loss(story, survey, lossIn, pace) || otherwise,
    failing: sample.deadLettered === null ? 'unknown' : failing(story, survey, pace),
    quietSeconds: partial || survey.lanes === 0 ? null : Math.max(pace.now - survey.lastArrivalAt, 0),
    quietAtLeast: !survey.lastArrivalKnown,
  }
}

/** Long enough to tell someone, though not yet to wake them. */
function isStall(lane: LaneForecast, seconds: number, pace: Pace): boolean {
  return seconds > overdueAfter(lane.lane, pace) + Math.min(60, 0.6 * pace.patience)
}

function rising(story: Story, forecasts: LaneForecast[], pace: Pace): Signals['rising'] {
  if (story.shortSince === null) return forecasts.some((lane) => lane.material && !lane.throughput) && 'unknown'
  const steadily = pace.now - story.shortSince >= clamp(pace.scale / 2, 10, 300)
  const far = forecasts.some((lane) => lane.likelyWaiting > 0.1 * Math.min(pace.scale, 1800))
  return (steadily && far) || 'unknown'
}

function loss(story: Story, survey: Survey, lossIn: Figure, pace: Pace): Signals['loss'] {
  if (isNews(story.loss, pace)) return 'suffered'
  if (lossIn.state === 'unknown') return survey.lifetime < Infinity && 'unknown'
  if (lossIn.state === 'never') return false
  const horizon = Math.min(survey.lifetime || Infinity, LOSS_HORIZON_SECONDS)
  if (lossIn.value > horizon) return survey.forecasts.some((lane) => lane.atLeast) && 'unknown'
  const lasting = story.shortSince !== null && pace.now - story.shortSince > pace.patience
  const sure = survey.forecasts.some((lane) => (lane.stopped ? outlastsDeploy(lane, pace) : lasting))
  const lifetime = Math.min(survey.lifetime || Infinity, lifetimeBySize(survey))
  const near = lossIn.value <= pace.notice || (sure && lossIn.value <= Math.min(horizon, lifetime / 2))
  return near ? 'ahead' : 'unknown'
}

/** How long a topic's limit by size keeps a message, in the busiest partition that is behind. */
function lifetimeBySize({ notes, forecasts }: Survey): number {
  const busiest = forecasts.reduce((most, { line }) => Math.max(most, line.arrivalsPerSecond), 0)
  return (notes?.messagesKept ?? Infinity) / busiest
}

/** The share of what a flow finishes with that it dead-letters; NaN while there is nothing to go by. */
export function deadLetterShare(deadLettered: Tally, survey: Survey): number {
  const dead = meterRate(deadLettered)
  return dead / Math.max(dead, survey.drain)
}

function failing(story: Story, survey: Survey, pace: Pace): Signals['failing'] {
  const { deadLettered } = story
  if (!deadLettered) return false
  if (meterSeconds(deadLettered) < pace.window / 2) return 'unknown'
  const share = deadLetterShare(deadLettered, survey)
  // A flow with little traffic has not mended between two failures, but one that has gone quiet is not failing.
  if (Number.isNaN(share)) return pace.now - survey.lastArrivalAt < 900 && 'unknown'
  return share > FAILING_SHARE
}
