'use client'

import { clsx } from 'clsx'
import { useQueryStates } from 'nuqs'
import { type ReactNode, use, useCallback, useMemo } from 'react'
import { Card } from '@/app/components/card.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { RefreshMs, useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useZone } from '@/app/data/zone.tsx'
import { ApiError } from '@/lib/api/client.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import { pastRows } from './chart-rows.ts'
import { MarkLegend, useMarks } from './marks.tsx'
import { rangeQuery } from './query.ts'
import { fixedRange, RangePicker } from './range-picker.tsx'
import { VolumeCharts } from './volume-charts.tsx'
import { WaitingChart } from './waiting-chart.tsx'
import { useWhatIf, WhatIfPanel } from './what-if.tsx'

export function Timeline({ flow, seed }: { flow: FlowDetailView; seed: Seed<'GET /flows/{id}/history'> }): ReactNode {
  const zone = useZone()
  const refreshMs = use(RefreshMs)
  const [range, setRange] = useQueryStates(rangeQuery, { history: 'push' })
  const live = range.to === 'now'
  // A chart of a week gains a point every half hour, and need not be fetched every few seconds.
  const history = useLive(
    seed,
    { id: flow.id, ...range },
    {
      everyMs: (latest) => live && Math.max(refreshMs, (latest?.stepSeconds ?? 0) * 500),
    },
  )
  const rows = useMemo(() => pastRows(history.data), [history.data])
  const whatIf = useWhatIf()
  const { reading } = flow
  const [fromMs, toMs] = [Date.parse(history.data.from), Date.parse(history.data.to)]
  const marks = useMarks(flow, range, fromMs, toMs)
  const onZoom = useCallback(
    (startMs: number, endMs: number): void => {
      if (startMs < toMs) void setRange(fixedRange(startMs, Math.min(endMs, toMs)))
    },
    [toMs, setRange],
  )
  // Drawing is what this page spends its time on, so these keep their identity until their data changes.
  const shared = { rows, fromMs, toMs, marks: marks.marks, onZoom }
  const badRange = history.error instanceof ApiError && history.error.problem.code === 'invalid'
  const shown = live
    ? 'Live'
    : `${zone.format(fromMs, 'day')} ${zone.format(fromMs, 'second')} to ${zone.format(toMs, 'day')} ${zone.format(toMs, 'second')}`
  return (
    <div className="grid items-start gap-4 xl:grid-cols-[minmax(0,1fr)_19rem] xl:items-stretch">
      <Card
        title="Over time"
        description={<span suppressHydrationWarning>{`${shown}, in ${zone.name}. Drag to zoom.`}</span>}
        actions={<RangePicker flowId={flow.id} range={range} fromMs={fromMs} toMs={toMs} onRange={setRange} />}
      >
        <div className={clsx('grid gap-x-6 gap-y-4 md:grid-cols-2', history.outdated && '[&_svg]:opacity-50')}>
          <div className="col-span-full flex min-w-0 flex-col gap-3">
            {badRange && <ErrorBox error={history.error} />}
            <WaitingChart {...shared} reading={reading} live={live} whatIf={whatIf.given} />
            <MarkLegend {...marks} />
          </div>
          <VolumeCharts {...shared} />
        </div>
      </Card>
      <WhatIfPanel reading={reading} whatIf={whatIf} />
    </div>
  )
}
