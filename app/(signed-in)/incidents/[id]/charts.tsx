'use client'

import { clsx } from 'clsx'
import { Download, ZoomOut } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import { type ReactNode, useCallback, useMemo } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useZone } from '@/app/data/zone.tsx'
import { ApiError } from '@/lib/api/client.ts'
import { formatSeconds } from '@/lib/lag/words.ts'
import type { IncidentView } from '@/lib/services/incidents/view.ts'
import { secondsTick, valueTicks } from '../../flows/[id]/axes.ts'
import { pastRows, peakOf } from '../../flows/[id]/chart-rows.ts'
import { type Mark, MarkLegend } from '../../flows/[id]/marks.tsx'
import { fixedRange } from '../../flows/[id]/range-picker.tsx'
import { SlaLine } from '../../flows/[id]/sla-line.tsx'
import { type Series, TimeChart } from '../../flows/[id]/time-chart.tsx'
import { VolumeCharts } from '../../flows/[id]/volume-charts.tsx'
import { historyInput, zoomQuery } from './query.ts'

const WAITING: Series[] = [{ key: 'waiting', label: 'Waiting', color: 'var(--series-1)', look: 'area' }]

interface ChartsProps {
  incident: IncidentView
  seed: Seed<'GET /incidents/{id}/history'>
  everyMs: number
}

export function Charts({ incident, seed, everyMs }: ChartsProps): ReactNode {
  const zone = useZone()
  const [zoom, setZoom] = useQueryStates(zoomQuery, { history: 'push' })
  const { data, error, outdated } = useLive(seed, historyInput(incident, zoom), { everyMs })
  const [fromMs, toMs] = [Date.parse(data.from), Date.parse(data.to)]
  const rows = useMemo(() => pastRows(data), [data])
  const marks = useMemo(() => marksOf(incident, fromMs, toMs), [incident, fromMs, toMs])
  const onZoom = useCallback((startMs: number, endMs: number) => void setZoom(fixedRange(startMs, endMs)), [setZoom])
  const shared = { rows, fromMs, toMs, marks, onZoom }
  const { window, flowId, gone, slaSeconds } = incident
  const samples = new URLSearchParams({ ids: flowId ?? '', ...window })
  return (
    <Card
      title="Over time"
      description={<span suppressHydrationWarning>{`In ${zone.name}. Drag to zoom.`}</span>}
      actions={
        <>
          {(zoom.from ?? zoom.to) ? (
            <Button size="sm" onClick={() => setZoom(null)}>
              Fit the incident
            </Button>
          ) : (
            <Button size="sm" icon={ZoomOut} onClick={() => onZoom(Date.parse(window.from), Date.parse(window.to))}>
              An hour either side
            </Button>
          )}
          {!gone && (
            <ButtonLink
              size="sm"
              icon={Download}
              href={`/api/v1/samples?${samples}`}
              prefetch={false}
              download={`incident-${incident.id}.jsonl`}
            >
              Samples
            </ButtonLink>
          )}
        </>
      }
    >
      <div className={clsx('grid gap-x-6 gap-y-4 md:grid-cols-2', outdated && '[&_svg]:opacity-50')}>
        <div className="col-span-full flex min-w-0 flex-col gap-3">
          {error instanceof ApiError && <ErrorBox error={error} />}
          <TimeChart
            {...shared}
            title="Waiting"
            size="large"
            series={WAITING}
            ticks={valueTicks(Math.max(peakOf(rows, 'waiting'), (slaSeconds ?? 0) * 1.05), 'seconds')}
            format={formatSeconds}
            formatTick={secondsTick}
          >
            {slaSeconds !== null && <SlaLine seconds={slaSeconds} />}
          </TimeChart>
          <MarkLegend marks={marks} changesSince={null} />
        </div>
        <VolumeCharts {...shared} />
      </div>
    </Card>
  )
}

function marksOf(
  { id, severity, title, firedAt, resolvedAt, events }: IncidentView,
  fromMs: number,
  toMs: number,
): Mark[] {
  const untilMs = Math.min(toMs, resolvedAt ? Date.parse(resolvedAt) : toMs)
  const firing: Mark = { id, kind: severity, atMs: Math.max(fromMs, Date.parse(firedAt)), untilMs, note: title }
  const moments = events.flatMap(({ at, kind, summary, actor }, index): Mark[] => {
    const marked = kind === 'scaled' || kind === 'rebalance' || kind === 'reset' ? kind : actor && 'action'
    return marked ? [{ id: String(index), kind: marked, atMs: Date.parse(at), note: summary }] : []
  })
  return [firing, ...moments].filter(({ atMs, untilMs = atMs }) => atMs >= fromMs && atMs <= untilMs && untilMs <= toMs)
}
