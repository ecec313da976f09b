'use client'

import { memo, type ReactNode, useState } from 'react'
import {
  Area,
  CartesianGrid,
  ComposedChart,
  Line,
  type MouseHandlerDataParam,
  ReferenceArea,
  Tooltip,
  usePlotArea,
  XAxis,
  YAxis,
} from 'recharts'
import { Unknown } from '@/app/components/figure.tsx'
import { useZone } from '@/app/data/zone.tsx'
import { timeTicks } from './axes.ts'
import { type Mark, MarkShapes } from './marks.tsx'

/** A series is absent from a row that it does not reach, and null where it is unknown. */
export type ChartRow = { atMs: number; values: Record<string, Span | null> }

export interface Span {
  value: number
  low: number
  high: number
}

export interface Series {
  key: string
  label: string
  color: string
  /** `broad` still shows from under a line that follows it exactly. */
  look: 'area' | 'line' | 'broad' | 'dashed'
}

/** What every chart on the page has in common. */
export interface SharedAxis {
  rows: ChartRow[]
  fromMs: number
  toMs: number
  marks: Mark[]
  onZoom(fromMs: number, toMs: number): void
}

export interface TimeChartProps extends SharedAxis {
  title: string
  series: Series[]
  ticks: number[]
  format(value: number): string
  formatTick?(value: number): string
  /** A small chart's readout gives only its values: the large one above says when, and what was happening. */
  size: 'large' | 'small'
  /** Reference lines. */
  children?: ReactNode
}

const MARGIN = { top: 16, right: 14, bottom: 0, left: 0 }
const TICK = { fill: 'var(--faint)', fontSize: 11 }

/** The cursor follows the moment, not the index, as charts differ in how far ahead they reach. */
function sameMoment(ticks: readonly { value: unknown }[], { activeLabel }: MouseHandlerDataParam): number {
  return ticks.findIndex(({ value }) => Number(value) === Number(activeLabel))
}

export function TimeChart(props: TimeChartProps): ReactNode {
  const { title, rows, series, fromMs, toMs, ticks, format, formatTick = format, size, onZoom, children } = props
  const height = size === 'large' ? 280 : 160
  const zone = useZone()
  const [drag, setDrag] = useState<[startMs: number, endMs: number] | null>(null)
  const time = timeTicks(fromMs, toMs, zone.name === 'UTC')

  function release(): void {
    if (drag && drag[0] !== drag[1]) onZoom(Math.min(...drag), Math.max(...drag))
    setDrag(null)
  }

  return (
    <figure aria-label={title} className="min-w-0">
      <figcaption className="mb-1 flex flex-wrap items-center gap-x-3">
        <span className="mr-auto font-medium">{title}</span>
        {series.length > 1 &&
          series.map((one) => (
            <span key={one.key} className="flex items-center gap-1.5 text-muted text-xs">
              <Swatch series={one} />
              {one.label}
            </span>
          ))}
      </figcaption>
      <div style={{ height }} className="select-none tabular-nums [&_:focus:not(:focus-visible)]:outline-none">
        <ComposedChart
          responsive
          width="100%"
          height={height}
          data={rows}
          aria-label={`${title} over time. The arrow keys step through it`}
          syncId="flow"
          syncMethod={sameMoment}
          margin={MARGIN}
          style={{ cursor: 'crosshair' }}
          onMouseDown={({ activeLabel }) => activeLabel && setDrag([Number(activeLabel), Number(activeLabel)])}
          onMouseMove={({ activeLabel }) => activeLabel && setDrag((held) => held && [held[0], Number(activeLabel)])}
          onMouseUp={release}
          onMouseLeave={release}
        >
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis
            dataKey="atMs"
            type="number"
            domain={[fromMs, toMs]}
            allowDataOverflow
            ticks={time.ticks}
            tickFormatter={(atMs: number) => zone.format(atMs, time.style)}
            minTickGap={24}
            tick={TICK}
            tickLine={false}
            axisLine={false}
            height={24}
          />
          <YAxis
            domain={[0, ticks.at(-1) ?? 1]}
            allowDataOverflow
            ticks={ticks}
            interval={0}
            // Lifts a line at zero clear of the edge, so that it cannot be taken for a gap.
            padding={{ bottom: 3 }}
            tickFormatter={(value: number) => formatTick(value).replaceAll(' ', '\u00a0')}
            tick={TICK}
            tickLine={false}
            axisLine={false}
            width={58}
          />
          {series.map((one) => (
            <SeriesShapes key={one.key} series={one} />
          ))}
          <MarkShapes marks={props.marks} />
          {children}
          {drag && <ReferenceArea x1={drag[0]} x2={drag[1]} fill="var(--accent)" fillOpacity={0.15} />}
          {rows.every(({ values }) => series.every(({ key }) => !values[key])) && <NothingKnown />}
          <Tooltip
            isAnimationActive={false}
            filterNull={false}
            cursor={{ stroke: 'var(--faint)' }}
            position={{ y: 16 }}
            content={({ active, label }) =>
              active && <Readout {...props} row={rows.find(({ atMs }) => atMs === label)} />
            }
          />
        </ComposedChart>
      </div>
    </figure>
  )
}

const SeriesShapes = memo(function SeriesShapes({ series: { key, color, look } }: { series: Series }): ReactNode {
  const value = ({ values }: ChartRow): number | null => values[key]?.value ?? null
  const band = ({ values }: ChartRow): [number, number] | null => {
    const span = values[key]
    return span ? [look === 'area' ? 0 : span.low, span.high] : null
  }
  return (
    <>
      <Area dataKey={band} stroke="none" fill={color} fillOpacity={0.12} activeDot={false} isAnimationActive={false} />
      <Line
        dataKey={value}
        className={`series-${key}`}
        stroke={color}
        strokeWidth={look === 'broad' ? 3.25 : 1.75}
        strokeOpacity={look === 'broad' ? 0.7 : 1}
        strokeLinejoin="round"
        strokeLinecap="round"
        strokeDasharray={look === 'dashed' ? '4 5' : undefined}
        dot={false}
        activeDot={{ r: 3.5, stroke: 'var(--surface)' }}
        isAnimationActive={false}
      />
    </>
  )
})

function NothingKnown(): ReactNode {
  const area = usePlotArea()
  return (
    area && (
      <text x={area.x + area.width / 2} y={area.y + area.height * 0.4} textAnchor="middle" fill="var(--faint)">
        Unknown throughout this range
      </text>
    )
  )
}

function Swatch({ series }: { series: Series }): ReactNode {
  const style = { borderColor: series.color, borderStyle: series.look === 'dashed' ? 'dashed' : 'solid' }
  return <span className="w-3.5 shrink-0 border-0 border-t-2" style={style} />
}

function Readout({ row, series, format, size, marks, fromMs, toMs }: TimeChartProps & { row?: ChartRow }): ReactNode {
  const zone = useZone()
  if (!row) return null
  const nearMs = (toMs - fromMs) / 100
  const near = marks.filter(({ atMs, untilMs = atMs }) => row.atMs >= atMs - nearMs && row.atMs <= untilMs + nearMs)
  return (
    <div className="flex max-w-64 flex-col gap-0.5 rounded-md border border-line-strong/70 bg-surface px-2.5 py-1.5 text-xs shadow-lg">
      {size === 'large' && <p className="text-faint">{zone.format(row.atMs)}</p>}
      {series.map((one) => {
        const span = row.values[one.key]
        if (span === undefined) return null
        return (
          <p key={one.key} className="flex flex-wrap items-center gap-x-1.5">
            <Swatch series={one} />
            <span className="mr-auto pr-2 text-muted">{one.label}</span>
            {span ? <b className="font-semibold">{format(span.value)}</b> : <Unknown />}
            {span && format(span.low) !== format(span.high) && (
              <span className="basis-full text-right text-faint">
                {format(span.low)} to {format(span.high)}
              </span>
            )}
          </p>
        )
      })}
      {size === 'large' &&
        near.slice(0, 4).map(({ id, note }) => (
          <p key={id} className="line-clamp-2 border-t normal-nums pt-0.5">
            {note}
          </p>
        ))}
    </div>
  )
}
