'use client'

import { type ReactNode, use, useMemo } from 'react'
import { usePlotArea, useXAxisScale } from 'recharts'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { RefreshMs, useRoute } from '@/app/data/live.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import type { Range } from './query.ts'

const KINDS = {
  critical: { label: 'Page firing', color: 'var(--critical)', sign: null },
  warning: { label: 'Warning firing', color: 'var(--series-2)', sign: null },
  scaled: { label: 'Consumers changed', color: 'var(--muted)', sign: '±' },
  rebalance: { label: 'Rebalance', color: 'var(--muted)', sign: '◇' },
  reset: { label: 'Offsets reset', color: 'var(--critical)', sign: '←' },
  redrive: { label: 'Re-drive', color: 'var(--accent)', sign: '▶' },
  action: { label: 'Someone acted', color: 'var(--accent)', sign: '●' },
}

/** A moment, or with `untilMs` a stretch, that is marked on every chart. */
export interface Mark {
  id: string
  kind: keyof typeof KINDS
  atMs: number
  untilMs?: number
  note: string
}

export interface Marks {
  marks: Mark[]
  /** Set when changes were looked for only after this. */
  changesSince: string | null
}

export function useMarks(flow: FlowDetailView, range: Range, fromMs: number, toMs: number): Marks {
  const everyMs = range.to === 'now' && 3 * use(RefreshMs)
  const dlqId = flow.chain.find(({ step }) => step === 'dlq')?.id
  const alerts = useRoute('GET /alerts', { flowId: flow.id, ...range }, { everyMs }).data
  const changes = useRoute('GET /flows/{id}/changes', { id: flow.id, ...range }, { everyMs }).data
  const jobs = useRoute(
    'GET /dlqs/{id}/jobs',
    { id: dlqId ?? '', limit: 20 },
    { everyMs, enabled: useMay('operator') && dlqId !== undefined },
  ).data

  return useMemo(() => {
    const marks: Mark[] = []
    for (const { id, severity, firedAt, resolvedAt, title } of alerts?.items ?? []) {
      if (!firedAt) continue
      const untilMs = Math.min(toMs, resolvedAt ? Date.parse(resolvedAt) : toMs)
      marks.push({ id, kind: severity, atMs: Math.max(fromMs, Date.parse(firedAt)), untilMs, note: title })
    }
    for (const { at, kind, summary } of changes?.changes ?? []) {
      marks.push({ id: kind + at, kind, atMs: Date.parse(at), note: summary })
    }
    for (const { id, kind, startedAt, counts, createdBy } of jobs?.items ?? []) {
      if (kind !== 'redrive' || !startedAt) continue
      const note = `${createdBy} began to re-drive ${formatCount(counts.total, 'dead letter')}`
      marks.push({ id, kind, atMs: Date.parse(startedAt), note })
    }
    return {
      marks: marks.filter(({ atMs, untilMs = atMs }) => atMs >= fromMs && atMs <= untilMs && untilMs <= toMs),
      changesSince: changes?.since ?? null,
    }
  }, [alerts, changes, jobs, fromMs, toMs])
}

/** Alerts are drawn as a bar above the plot, where they neither drown the line nor pass for a second SLA. */
export function MarkShapes({ marks }: { marks: Mark[] }): ReactNode {
  const area = usePlotArea()
  const xOf = useXAxisScale()
  if (!area || !xOf) return null
  const pagesOnTop = marks.toSorted((a, b) => Number(a.kind === 'critical') - Number(b.kind === 'critical'))
  return pagesOnTop.map(({ id, kind, atMs, untilMs = atMs }) => {
    const { color, sign } = KINDS[kind]
    const [x = 0, endX = 0] = [xOf(atMs), xOf(untilMs)]
    return (
      <g key={id} data-mark={kind} fill={color}>
        {sign ? (
          <>
            <path d={`M${x},${area.y}v${area.height}`} stroke={color} strokeOpacity={0.5} strokeDasharray="2 3" />
            <text
              x={x}
              y={area.y + 13}
              textAnchor="middle"
              fontSize={14}
              fontWeight={600}
              stroke="var(--surface)"
              strokeWidth={3}
              paintOrder="stroke"
            >
              {sign}
            </text>
          </>
        ) : (
          <>
            <rect x={x} y={area.y} width={endX - x} height={area.height} opacity={0.025} />
            <rect
              x={x}
              y={area.y - (kind === 'critical' ? 10 : 5)}
              width={Math.max(endX - x, 2)}
              height={kind === 'critical' ? 5 : 3}
              rx={1.5}
              opacity={0.6}
            />
          </>
        )}
      </g>
    )
  })
}

export function MarkLegend({ marks, changesSince }: Marks): ReactNode {
  const shown = Object.entries(KINDS).filter(([kind]) => marks.some((mark) => mark.kind === kind))
  return (
    <p className="flex min-h-4 flex-wrap gap-x-4 gap-y-1 text-muted text-xs">
      {shown.map(([kind, { label, color, sign }]) => (
        <span key={kind} className="flex items-center gap-1.5">
          <span
            aria-hidden
            style={{ color }}
            className={sign ? undefined : 'h-1.25 w-3.5 rounded-xs bg-current opacity-60'}
          >
            {sign}
          </span>
          {label}
        </span>
      ))}
      {changesSince && (
        <span className="text-faint">
          Scaling, rebalances and resets are marked only since <AbsoluteTime at={changesSince} />
        </span>
      )}
    </p>
  )
}
