'use client'

import { memo, type ReactNode } from 'react'
import { formatCount, formatRate } from '@/lib/lag/words.ts'
import { valueTicks } from './axes.ts'
import { peakOf } from './chart-rows.ts'
import { type Series, type SharedAxis, TimeChart } from './time-chart.tsx'

const RATES: Series[] = [
  { key: 'arrivals', label: 'Arrivals', color: 'var(--series-2)', look: 'broad' },
  { key: 'drain', label: 'Drain', color: 'var(--series-1)', look: 'line' },
]

const BACKLOG: Series[] = [{ key: 'backlog', label: 'Backlog', color: 'var(--series-1)', look: 'area' }]

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })

export const VolumeCharts = memo(function VolumeCharts(shared: SharedAxis): ReactNode {
  return (
    <>
      <TimeChart
        {...shared}
        title="Arrivals against drain"
        size="small"
        series={RATES}
        ticks={valueTicks(peakOf(shared.rows, 'arrivals', 'drain'), 'amount')}
        format={formatRate}
        formatTick={(value) => `${COMPACT.format(value)}/s`}
      />
      <TimeChart
        {...shared}
        title="Backlog"
        size="small"
        series={BACKLOG}
        ticks={valueTicks(peakOf(shared.rows, 'backlog'), 'amount')}
        format={formatCount}
        formatTick={COMPACT.format}
      />
    </>
  )
})
