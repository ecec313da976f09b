'use client'

import { memo, type ReactNode } from 'react'
import { ReferenceDot, ReferenceLine } from 'recharts'
import type { WhatIf } from '@/lib/lag/capacity.ts'
import { valueOrNull } from '@/lib/lag/figure.ts'
import { project } from '@/lib/lag/projection.ts'
import type { Reading } from '@/lib/lag/reading.ts'
import { formatSeconds } from '@/lib/lag/words.ts'
import { secondsTick, valueTicks } from './axes.ts'
import { peakOf, withProjections } from './chart-rows.ts'
import { SlaLine } from './sla-line.tsx'
import { type Series, type SharedAxis, TimeChart } from './time-chart.tsx'

const SERIES: Series[] = [
  { key: 'waiting', label: 'Waiting', color: 'var(--series-1)', look: 'area' },
  { key: 'projected', label: 'Projected', color: 'var(--series-1)', look: 'dashed' },
  { key: 'whatIf', label: 'What if', color: 'var(--series-3)', look: 'dashed' },
]

/** Present arrivals and capacity say nothing about next week. */
const FURTHEST_SECONDS = 12 * 3600

export interface WaitingChartProps extends SharedAxis {
  reading: Reading
  /** Whether the range ends at the present, and so has a future to draw. */
  live: boolean
  whatIf: WhatIf | null
}

export const WaitingChart = memo(function WaitingChart({
  reading,
  live,
  whatIf,
  ...chart
}: WaitingChartProps): ReactNode {
  const { atMs, slaSeconds } = reading
  const breachInSeconds = valueOrNull(reading.figures.breachInSeconds)
  const spanSeconds = (chart.toMs - chart.fromMs) / 1000
  // Two fixed choices, so that the axis does not stretch and shrink with each new forecast.
  const breachFarOff = breachInSeconds !== null && breachInSeconds > spanSeconds * 0.45 && breachInSeconds < spanSeconds
  const horizonSeconds = Math.min(FURTHEST_SECONDS, breachFarOff ? spanSeconds : spanSeconds / 2)
  const lines = {
    projected: live ? project(reading, { horizonSeconds }) : [],
    whatIf: live && whatIf ? project(reading, { ...whatIf, horizonSeconds }) : [],
  }
  const rows = withProjections(chart.rows, atMs, lines)
  const projecting = rows !== chart.rows

  // A runaway projection may leave by the top: it must not flatten the past and the SLA.
  const settled = Math.max(peakOf(rows, 'waiting'), (slaSeconds ?? 0) * 1.05)
  const peak = Math.max(settled, Math.min(peakOf(rows, 'projected', 'whatIf'), Math.max(2 * settled, 60)))
  // Over days, the future is too narrow to hold a label.
  const nowSide = horizonSeconds < spanSeconds / 8 ? 'insideTopRight' : 'insideTopLeft'
  return (
    <TimeChart
      {...chart}
      title="Waiting"
      size="large"
      rows={rows}
      toMs={projecting ? chart.toMs + horizonSeconds * 1000 : chart.toMs}
      series={SERIES.filter(({ key }) => key === 'waiting' || lines[key as keyof typeof lines].length > 0)}
      ticks={valueTicks(peak, 'seconds')}
      format={formatSeconds}
      formatTick={secondsTick}
    >
      {projecting && (
        <ReferenceLine
          x={atMs}
          stroke="var(--line-strong)"
          label={{ value: 'now', position: nowSide, fill: 'var(--faint)', fontSize: 11 }}
        />
      )}
      {slaSeconds !== null && <SlaLine seconds={slaSeconds} />}
      {projecting && slaSeconds !== null && Boolean(breachInSeconds) && (
        <ReferenceDot
          x={atMs + (breachInSeconds ?? 0) * 1000}
          y={slaSeconds}
          r={4.5}
          fill="var(--critical)"
          stroke="var(--surface)"
          strokeWidth={2}
          label={{
            value: 'breach',
            position: 'insideBottomRight',
            offset: 12,
            fill: 'var(--critical)',
            fontSize: 11,
            fontWeight: 600,
          }}
        />
      )}
    </TimeChart>
  )
})
