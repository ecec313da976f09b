import type { ReactNode } from 'react'
import type { CauseView } from '@/lib/services/dlqs/view.ts'

const BARS = 24
const HEIGHT = 32

export interface TimeSpan {
  fromMs: number
  barMs: number
}

/** One time axis for several causes, so that one that began later is seen to. */
export function spanOf(causes: CauseView[]): TimeSpan {
  const histograms = causes.flatMap(({ histogram }) => histogram ?? [])
  const stepMs = Math.max(...histograms.map(({ stepSeconds }) => stepSeconds * 1000))
  const startMs = Math.min(...histograms.map(({ from }) => Date.parse(from)))
  const endMs = Math.max(
    ...histograms.map(({ from, stepSeconds, counts }) => Date.parse(from) + counts.length * stepSeconds * 1000),
  )
  // Whole steps to a bar, or a steady rate would look uneven.
  const barMs = Math.ceil((endMs - startMs) / (BARS - 1) / stepMs) * stepMs
  return { fromMs: (Math.ceil(endMs / barMs) - BARS) * barMs, barMs }
}

export function Histogram({
  histogram,
  span,
  className,
}: {
  histogram: CauseView['histogram']
  span: TimeSpan
  className: string
}): ReactNode {
  const bars = Array.from({ length: BARS }, () => 0)
  histogram?.counts.forEach((count, step) => {
    const atMs = Date.parse(histogram.from) + step * histogram.stepSeconds * 1000
    const bar = Math.floor((atMs - span.fromMs) / span.barMs)
    bars[bar] = (bars[bar] ?? 0) + count
  })
  const peak = Math.max(1, ...bars)
  const path = bars.map((count, bar) => (count ? `M${bar * 4},${HEIGHT}v-${2 + (count / peak) * 28}h3V${HEIGHT}z` : ''))
  return (
    <svg viewBox={`0 0 ${BARS * 4} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true" className={className}>
      <path d={`M0,${HEIGHT}v-1H${BARS * 4}v1z`} fill="var(--line)" />
      <path d={path.join('')} fill="var(--faint)" opacity={0.55} />
    </svg>
  )
}
