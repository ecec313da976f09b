import { createMemory, read } from '../lag/engine.ts'
import { valueOrNull } from '../lag/figure.ts'
import type { FlowPolicy } from '../lag/reading.ts'
import type { Sample } from '../lag/sample.ts'
import { isFiring } from './advance.ts'
import type { Alert } from './alert.ts'
import { stepFlowAlerts } from './flow-alerts.ts'
import { needsRule } from './tracked.ts'

export interface Span {
  fromMs: number
  toMs: number
  /** Still so at the last sample. */
  open: boolean
}

/** Runs one flow's past samples through the live engine, under a rule that it may never have had. */
export class Backtest {
  /** `audible` is false for a page that falls wholly within a quiet window. */
  readonly pages: (Span & { reason: string; audible: boolean })[] = []
  /** `leadSeconds` is how long its page had been firing when it began. */
  readonly breaches: (Span & { leadSeconds: number | null })[] = []
  readonly waiting: { atMs: number; seconds: number | null }[] = []
  readonly #memory = createMemory()
  readonly #policy: FlowPolicy
  readonly #isQuiet: (atMs: number) => boolean
  #alerts: Alert[] = []

  constructor(policy: FlowPolicy, isQuiet: (atMs: number) => boolean) {
    this.#policy = policy
    this.#isQuiet = isQuiet
  }

  /** Oldest first. */
  step(sample: Sample): void {
    const reading = read(this.#memory, 'flow', sample, this.#policy)
    const { atMs, signals, figures } = reading
    this.#alerts = stepFlowAlerts(this.#alerts, reading, {}).filter(({ state }) => state !== 'resolved')
    this.waiting.push({ atMs, seconds: valueOrNull(figures.waitingSeconds) })

    const paging = this.#alerts.find((alert) => needsRule(alert.kind) && isFiring(alert))
    const page = extend(this.pages, paging !== undefined, atMs, { reason: paging?.reason ?? '', audible: false })
    if (page) page.audible ||= !this.#isQuiet(atMs)
    if (signals.sla === 'unknown') return
    const leadSeconds = page ? (atMs - page.fromMs) / 1000 : null
    extend(this.breaches, signals.sla === 'breached', atMs, { leadSeconds })
  }
}

/** Lengthens, opens or closes the last span, and gives it while it is open. */
function extend<Extra>(
  spans: (Span & Extra)[],
  holds: boolean,
  atMs: number,
  extra: Extra,
): (Span & Extra) | undefined {
  const last = spans.at(-1)
  if (last?.open) Object.assign(last, { toMs: atMs, open: holds })
  else if (holds) spans.push({ fromMs: atMs, toMs: atMs, open: true, ...extra })
  return holds ? spans.at(-1) : undefined
}
