import { COMMIT, commitInterval, FIRST_SIGHT, isPause } from './lane.ts'
import type { LaneForecast } from './lane-forecast.ts'
import { clamp, type Pace } from './pace.ts'
import { secondsUntilWait, waitingIn } from './queued.ts'
import type { Risk } from './reading.ts'
import type { Survey } from './survey.ts'

/** How many SLAs ahead a breach is worth a page. Past one SLA it rests on traffic that has yet to arrive. */
const PAGE_HORIZON = 1.5
/** A page stays up while the breach is within this many SLAs, so that noise at the edge cannot make it flap. */
const HOLD_HORIZON = 2.5

/** Gives each forecast its risk. */
export function judgeRisks({ forecasts, lanes }: Survey, consumers: number | null, pace: Pace): void {
  const { sla } = pace
  if (sla === null || forecasts.length === 0) return
  const lanesPerConsumer = consumers ? Math.max(lanes / consumers, 1) : 1
  const pooledSeconds = pooledDelay(forecasts)
  for (const forecast of forecasts) {
    forecast.risk = forecast.stopped
      ? stoppedRisk(forecast, sla, pace)
      : movingRisk(forecast, sla, speedUp(forecast, pooledSeconds, lanesPerConsumer), pace)
  }
}

/** Whether a stop has gone on longer than a deploy, as seen through commits, could explain. */
export function outlastsDeploy({ lane, stillSeconds }: LaneForecast, pace: Pace): boolean {
  const interval = commitInterval(lane, pace)
  // A pause hides up to a commit interval at its end and, if a commit came before it, another at its start. Polls see
  // both commits late, which takes about one poll back off.
  const hidden = lane.rest === COMMIT ? Math.max(2 * interval - pace.poll, pace.poll) : interval + pace.poll
  return stillSeconds > 1.03 * pace.patience + hidden + lane.commitSpread + pace.stale / 2
}

/** Waiting, if the consumer has got as far past its commit as its pace so far allows. */
export function leastWaiting(forecast: LaneForecast, pace: Pace): number {
  const { lane, line, throughput, surelyWaiting } = forecast
  const interval = commitInterval(lane, pace)
  // A deploy may be over, and its backlog cleared, before the first commit shows it.
  if (forecast.stopped && !pace.stale && !outlastsDeploy(forecast, pace)) return 0
  if (forecast.stopped || lane.rest === FIRST_SIGHT) return surelyWaiting - (pace.stale || interval)
  if (!throughput) return 0
  const done = throughput.hoped * (forecast.stillSeconds + Math.min(interval, pace.poll) + pace.stale)
  const placement = Math.max(forecast.waiting - surelyWaiting, pace.poll) + forecast.waiting / 100
  return waitingIn({ ...line, done }, 0) - placement - pace.stale
}

function stoppedRisk(forecast: LaneForecast, sla: number, pace: Pace): Risk {
  const { lane, waiting } = forecast
  if (outlastsDeploy(forecast, pace)) return waiting > sla ? 'breached' : 'likely'
  // On average a consumer works on for half an interval after its last commit. A batch job does not.
  const interval = commitInterval(lane, pace)
  const worksOn = lane.commits > 0 && !isPause(interval + 3 * lane.commitSpread, pace)
  const left = sla - waiting + (worksOn ? Math.max(0, interval - pace.poll) / 2 : 0)
  if (left < 0) return 'breached'
  return left <= pace.notice + pace.stale / 2 ? 'likely' : 'possible'
}

function movingRisk(forecast: LaneForecast, sla: number, speedUp: number, pace: Pace): Risk {
  const { lane, line, throughput } = forecast
  if (lane.rest === FIRST_SIGHT)
    return forecast.surelyWaiting - commitInterval(lane, pace) > sla ? 'breached' : 'unknown'
  if (line.capacityPerSecond === 0) return lane.spell && forecast.waiting > sla ? 'breached' : 'unknown'
  if (forecast.likelyWaiting > sla) return 'breached'
  const lasting = { ...line, arrivalsPerSecond: forecast.lastingArrivals }
  const breachIn = secondsUntilWait(lasting, sla)
  if (breachIn > HOLD_HORIZON * sla) return forecast.atLeast ? 'unknown' : 'clear'
  if (!throughput) return lane.spell && breachIn <= pace.notice ? 'likely' : 'unknown'
  if (breachIn <= pace.notice + pace.poll + pace.stale / 2) return 'likely'
  const done = (line.done / throughput.value + pace.poll / 2) * throughput.hoped
  const atBest = secondsUntilWait({ ...lasting, capacityPerSecond: throughput.hoped * speedUp, done }, sla)
  // The younger a backlog, the less it says about what is to come.
  const horizon = Math.min(PAGE_HORIZON * sla, sla + (pace.now - (lane.spell?.since ?? pace.now)) / 3)
  return atBest <= horizon ? 'likely' : 'possible'
}

/** How long the measured backlogs would take if their capacity were one pool. */
function pooledDelay(forecasts: LaneForecast[]): number {
  let backlog = 0
  let capacity = 0
  for (const forecast of forecasts) {
    if (forecast.stopped || !forecast.throughput) continue
    backlog += forecast.backlog
    capacity += forecast.throughput.value
  }
  return backlog / capacity
}

/** A consumer with several partitions gives the fullest more of its time as the others clear after a spike. */
function speedUp(forecast: LaneForecast, pooledSeconds: number, lanesPerConsumer: number): number {
  const capacity = forecast.line.capacityPerSecond
  if (lanesPerConsumer === 1 || forecast.lastingArrivals >= capacity) return 1
  return clamp(forecast.backlog / capacity / pooledSeconds || 1, 1, lanesPerConsumer)
}
