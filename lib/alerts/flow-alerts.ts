import type { Reading } from '../lag/reading.ts'
import { advance, isFiring, type Step } from './advance.ts'
import type { Alert, AlertKind } from './alert.ts'
import * as conditions from './conditions.ts'

/** Given a flow's unresolved alerts and its next reading, gives them all afresh. One that resolves is given once. */
export function stepFlowAlerts(previous: readonly Alert[], reading: Reading, rule: conditions.FlowRule): Alert[] {
  if (previous.length === 0 && isUneventful(reading, rule)) return []
  const before = (kind: AlertKind): Alert | undefined =>
    previous.find((alert) => alert.kind === kind && alert.state !== 'resolved')
  const next = (step: Step): Alert | undefined => advance(before(step.kind), step, reading.atMs)

  const breach = next(conditions.slaBreach(reading, isFiring(before('sla-breach'))))
  const forecast = breach ? handOver(before('sla-forecast'), reading) : next(conditions.slaForecast(reading))
  return [
    forecast,
    breach,
    next(conditions.dataLoss(reading)),
    next(conditions.failing(reading)),
    next(conditions.rising(reading, isFiring(forecast) || isFiring(breach))),
    next(conditions.stalled(reading)),
    next(conditions.noConsumers(reading)),
    next(conditions.silent(reading, rule)),
  ].filter((alert) => alert !== undefined)
}

/** Nearly every flow at nearly every poll: nothing holds, so there is nothing to work out. */
export function isUneventful({ signals }: Reading, rule: conditions.FlowRule): boolean {
  const { sla, rising, stalled, noConsumers, loss, failing, quietSeconds } = signals
  const quiet = (quietSeconds ?? 0) > (rule.silentAfterSeconds ?? Infinity)
  return sla === 'clear' && !(rising || stalled || noConsumers || loss || failing || quiet)
}

/** A forecast ends in the very step in which its breach fires, so an incident has one page at a time and no gap. */
function handOver(forecast: Alert | undefined, reading: Reading): Alert | undefined {
  const verdict = { holds: false, reason: 'The forecast has become a breach.' }
  const step: Step = { kind: 'sla-forecast', severity: 'critical', verdict, pendingSeconds: 0, recoverSeconds: 0 }
  return advance(forecast, step, reading.atMs)
}
