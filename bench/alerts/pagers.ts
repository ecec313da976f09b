import { isFiring } from '../../lib/alerts/advance.ts'
import type { Alert } from '../../lib/alerts/alert.ts'
import { stepFlowAlerts } from '../../lib/alerts/flow-alerts.ts'
import { createMemory, read } from '../../lib/lag/engine.ts'
import type { Sample } from '../../lib/lag/sample.ts'
import { type Run, secondOf } from './simulate.ts'

/** Says for each sample of a run whether somebody is being paged. */
export type Pager = (run: Run) => boolean[]

export function lagwise(run: Run): boolean[] {
  const memory = createMemory()
  const policy = { slaSeconds: run.setup.slaSeconds }
  let alerts: Alert[] = []
  return run.samples.map((sample) => {
    alerts = stepFlowAlerts(alerts, read(memory, 'flow', sample, policy), {})
    return alerts.some((alert) => alert.severity === 'critical' && isFiring(alert))
  })
}

/** It is given the true age at each poll, which no real monitor has. */
export function ageAbove(shareOfSla: number): Pager {
  return ({ samples, ages, setup }) =>
    samples.map((sample) => (ages[secondOf(sample)] ?? 0) > shareOfSla * setup.slaSeconds)
}

export function lagAbove(messages: number): Pager {
  return ({ samples }) => heldFor(60, samples, (sample) => totalLag(sample) > messages)
}

/** `delta(lag[5m]) > 0`, for 15 minutes. */
export function lagGrowing({ samples }: Run): boolean[] {
  let oldest = 0
  return heldFor(900, samples, (sample) => {
    while (sample.atMs - (samples[oldest] ?? sample).atMs >= 300_000) oldest++
    return totalLag(sample) > totalLag(samples[oldest] ?? sample)
  })
}

/** Burrow's rules on a window of 10 commits at least 30 s apart. With its defaults it misses every slowdown. */
export function burrow({ samples }: Run): boolean[] {
  const windows: { atMs: number; committed: number; lag: number }[][] = []
  return samples.map((sample) => {
    const verdicts = positions(sample).map(({ committed, lag }, id) => {
      const window = windows[id] ?? []
      windows[id] = window
      if (sample.atMs - (window.at(-1)?.atMs ?? 0) >= 30_000) window.push({ atMs: sample.atMs, committed, lag })
      if (window.length > 10) window.shift()
      if (window.length < 10 || lag === 0 || window.some((entry) => entry.lag === 0)) return false
      const stalled = window[0]?.committed === window.at(-1)?.committed
      return stalled || window.every((entry, index) => entry.lag >= (window[index - 1]?.lag ?? 0))
    })
    return verdicts.includes(true)
  })
}

function positions(sample: Sample): { committed: number; lag: number }[] {
  if (sample.kind === 'queue') return [{ committed: sample.completed ?? 0, lag: sample.ready ?? 0 }]
  return sample.partitions.map(({ end, committed }) => ({
    committed: Number(committed),
    lag: Number(end) - Number(committed),
  }))
}

function totalLag(sample: Sample): number {
  return positions(sample).reduce((sum, { lag }) => sum + lag, 0)
}

function heldFor(seconds: number, samples: Sample[], holds: (sample: Sample) => boolean): boolean[] {
  let sinceMs: number | null = null
  return samples.map((sample) => {
    sinceMs = holds(sample) ? (sinceMs ?? sample.atMs) : null
    return sinceMs !== null && sample.atMs - sinceMs >= seconds * 1000
  })
}
