import { DEFAULT_SCALE_SECONDS } from '../lag/pace.ts'
import type { Reading } from '../lag/reading.ts'
import { formatSeconds } from '../lag/words.ts'
import type { Step } from './advance.ts'
import type { AlertKind, Severity, Verdict } from './alert.ts'

export interface FlowRule {
  /** Alert when nothing has arrived for this long. */
  silentAfterSeconds?: number
}

const FAILING_SECONDS = 120
const UNKNOWN: Verdict = { holds: 'unknown', reason: 'Lagwise cannot tell at present.' }

/** Long enough that noise cannot make an alert flap, and in proportion to a short SLA. */
function recoverSeconds(reading: Reading): number {
  return Math.min((reading.slaSeconds ?? DEFAULT_SCALE_SECONDS) / 2, 90)
}

function step(reading: Reading, kind: AlertKind, severity: Severity, verdict: Verdict, pendingSeconds = 0): Step {
  return { kind, severity, verdict, pendingSeconds, recoverSeconds: recoverSeconds(reading) }
}

function verdictOf(holds: Verdict['holds'], reading: Reading, otherwise: string): Verdict {
  if (holds === 'unknown') return UNKNOWN
  return { holds, reason: holds ? reading.diagnosis.summary : otherwise }
}

function slaVerdict(reading: Reading, holds: boolean): Verdict {
  const { slaSeconds, signals, figures } = reading
  if (slaSeconds === null) return { holds: false, reason: 'The flow no longer has an SLA.' }
  if (signals.sla === 'unknown') return UNKNOWN
  if (!holds) return { holds, reason: 'Waiting is within the SLA, and is forecast to stay there.' }
  const sla = `the SLA of ${formatSeconds(slaSeconds)}`
  const { waitingSeconds: waiting, breachInSeconds: breachIn } = figures
  if (signals.sla === 'breached' && waiting.state === 'known') {
    const waited = `${waiting.high === null ? 'at least ' : ''}${formatSeconds(waiting.value)}`
    return { holds, reason: `The oldest message has waited ${waited}, past ${sla}.` }
  }
  const when = breachIn.state === 'known' && breachIn.value >= 1 ? `in ${formatSeconds(breachIn.value)}` : 'shortly'
  return { holds, reason: `Waiting will exceed ${sla} ${when}.` }
}

/** Pending while a breach is possible, and firing from when it is likely until it is no longer possible. */
export function slaForecast(reading: Reading): Step {
  const { sla } = reading.signals
  const verdict = slaVerdict(reading, sla !== 'clear')
  return step(reading, 'sla-forecast', 'critical', verdict, sla === 'likely' ? 0 : Infinity)
}

/** Once firing, it stays so while another breach is on its way: that is still the same incident. */
export function slaBreach(reading: Reading, firing: boolean): Step {
  const { sla } = reading.signals
  return step(reading, 'sla-breach', 'critical', slaVerdict(reading, firing ? sla !== 'clear' : sla === 'breached'))
}

/** Says nothing new once a page is out, so it then neither starts nor ends. */
export function rising(reading: Reading, paged: boolean): Step {
  const holds = paged && reading.signals.rising === true ? 'unknown' : reading.signals.rising
  return step(reading, 'rising', 'warning', verdictOf(holds, reading, 'The delay is no longer growing.'))
}

export function stalled(reading: Reading): Step {
  const verdict = verdictOf(reading.signals.stalled, reading, 'Messages are being processed again.')
  return step(reading, 'stalled', 'warning', verdict)
}

export function noConsumers(reading: Reading): Step {
  const verdict = verdictOf(reading.signals.noConsumers, reading, 'Consumers are back, or nothing is waiting.')
  return step(reading, 'no-consumers', 'warning', verdict)
}

export function dataLoss(reading: Reading): Step {
  const { loss } = reading.signals
  const verdict = verdictOf(loss === 'unknown' ? loss : loss !== false, reading, 'No further loss is in sight.')
  return step(reading, 'data-loss', 'critical', verdict)
}

export function failing(reading: Reading): Step {
  const verdict = verdictOf(reading.signals.failing, reading, 'The flow is no longer dead-lettering a large share.')
  return step(reading, 'failing', 'critical', verdict, FAILING_SECONDS)
}

export function silent(reading: Reading, rule: FlowRule): Step {
  return { kind: 'silent', severity: 'warning', verdict: silence(reading, rule), pendingSeconds: 0, recoverSeconds: 0 }
}

function silence({ signals }: Reading, { silentAfterSeconds }: FlowRule): Verdict {
  if (silentAfterSeconds === undefined) return { holds: false, reason: 'No rule expects arrivals any more.' }
  const { quietSeconds, quietAtLeast } = signals
  if (quietSeconds === null) return UNKNOWN
  if (quietSeconds > silentAfterSeconds) {
    return {
      holds: true,
      reason: `Nothing has arrived for ${quietAtLeast ? 'at least ' : ''}${formatSeconds(quietSeconds)}.`,
    }
  }
  return quietAtLeast ? UNKNOWN : { holds: false, reason: 'Messages are arriving again.' }
}
