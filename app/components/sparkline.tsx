import type { ReactNode } from 'react'

const WIDTH = 100
const HEIGHT = 28
const MARGIN = 2

/** Below these a wait is jitter, which must not fill the height and look like trouble. */
const MIN_SCALE_SECONDS = 10
const MIN_SCALE_OF_SLA = 0.2

type Point = [x: number, y: number]

/** Waiting over the latest polls, from zero. Gaps stay gaps, and the SLA is drawn once waiting is halfway to it. */
export function Sparkline({
  values,
  slaSeconds,
  className,
}: {
  values: (number | null)[]
  slaSeconds: number | null
  className?: string
}): ReactNode {
  const peak = Math.max(MIN_SCALE_SECONDS, (slaSeconds ?? 0) * MIN_SCALE_OF_SLA, ...values.map((value) => value ?? 0))
  const sla = slaSeconds !== null && peak >= slaSeconds / 2 ? slaSeconds : null
  const top = Math.max(peak, sla ?? 0)
  const yOf = (seconds: number): number => tenths(HEIGHT - MARGIN - (seconds / top) * (HEIGHT - 2 * MARGIN))
  const runs: Point[][] = []
  values.forEach((value, index) => {
    if (value === null) return
    if ((values[index - 1] ?? null) === null) runs.push([])
    runs
      .at(-1)
      ?.push([tenths(WIDTH - ((values.length - 1 - index) * WIDTH) / Math.max(1, values.length - 1)), yOf(value)])
  })
  const line = runs.map((run) => `M${run.join('L')}h0`).join('')
  const area = runs.map((run) => `M${run[0]?.[0]},${yOf(0)}L${run.join('L')}V${yOf(0)}z`).join('')
  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true" className={className}>
      {sla !== null && (
        <path
          d={`M0,${yOf(sla)}H${WIDTH}`}
          stroke="var(--faint)"
          strokeDasharray="2 3"
          vectorEffect="non-scaling-stroke"
        />
      )}
      <path d={area} fill="currentColor" opacity={0.1} />
      <path
        d={line}
        fill="none"
        stroke="currentColor"
        strokeWidth={1.5}
        strokeLinecap="round"
        strokeLinejoin="round"
        vectorEffect="non-scaling-stroke"
      />
    </svg>
  )
}

function tenths(value: number): number {
  return Math.round(value * 10) / 10
}
