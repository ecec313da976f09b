'use client'

import type { ReactNode } from 'react'
import { ReferenceArea } from 'recharts'
import { formatSeconds } from '@/lib/lag/words.ts'
import { valueTicks } from '../flows/[id]/axes.ts'
import { SlaLine } from '../flows/[id]/sla-line.tsx'
import { type Series, TimeChart } from '../flows/[id]/time-chart.tsx'
import type { Replayed } from './backtest.tsx'

const SERIES: Series[] = [{ key: 'waiting', label: 'Waiting', color: 'var(--series-1)', look: 'area' }]

interface BacktestChartProps {
  replayed: Replayed
  slaSeconds: number
  onZoom(fromMs: number, toMs: number): void
}

export function BacktestChart({ replayed, slaSeconds, onZoom }: BacktestChartProps): ReactNode {
  const { waiting, pages, breaches } = replayed
  const rows = waiting.map(({ at, seconds }) => ({
    atMs: Date.parse(at),
    values: { waiting: seconds === null ? null : { value: seconds, low: seconds, high: seconds } },
  }))
  const ticks = valueTicks(Math.max(slaSeconds * 1.1, ...waiting.map(({ seconds }) => seconds ?? 0)), 'seconds')
  const [fromMs, toMs] = [Date.parse(replayed.from ?? ''), Date.parse(replayed.to ?? '')]
  // A page of a few seconds must still show in a day's chart.
  const band = ({ from, to }: { from: string; to: string }): { x1: number; x2: number; ifOverflow: 'hidden' } => ({
    x1: Math.min(Date.parse(from), toMs - (toMs - fromMs) / 200),
    x2: Math.max(Date.parse(to), Date.parse(from) + (toMs - fromMs) / 200),
    ifOverflow: 'hidden',
  })
  return (
    <div className="relative">
      <p className="absolute top-0.5 right-0 flex items-center gap-1.5 text-muted text-xs">
        <span className="size-3 rounded-xs bg-(--series-2)/30" /> Paging
        <span className="ml-2 size-3 rounded-xs bg-critical/30" /> Past the SLA
      </p>
      <TimeChart
        title="Waiting"
        size="large"
        rows={rows}
        series={SERIES}
        fromMs={fromMs}
        toMs={Math.max(toMs, fromMs + 1000)}
        ticks={ticks}
        format={formatSeconds}
        marks={[]}
        onZoom={onZoom}
      >
        {pages.map((page) => (
          <ReferenceArea
            key={page.from}
            {...band(page)}
            className="backtest-page"
            y1={0}
            y2={slaSeconds}
            fill={page.quiet ? 'var(--faint)' : 'var(--series-2)'}
            fillOpacity={0.16}
          />
        ))}
        {breaches.map((breach) => (
          <ReferenceArea
            key={breach.from}
            {...band(breach)}
            y1={slaSeconds}
            y2={ticks.at(-1)}
            fill="var(--critical)"
            fillOpacity={0.16}
          />
        ))}
        <SlaLine seconds={slaSeconds} />
      </TimeChart>
    </div>
  )
}
