'use client'

import type { ReactNode } from 'react'
import { Explained } from '@/app/components/tooltip.tsx'
import { useRoute } from '@/app/data/live.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { AlertView } from '@/lib/services/alerts/view.ts'
import { incidentsOf } from './looks.ts'

const HOURS = 24
const HOUR_MS = 3_600_000

/** The hours of the last day in which this flow, DLQ or source had an alert firing: is this new, or the usual? */
export function HistoryStrip({ alert: { flowId, dlqId, source } }: { alert: AlertView }): ReactNode {
  const subject = flowId ? { flowId } : dlqId ? { dlqId } : { source, kind: 'source-blind' as const }
  const { data, answeredAtMs } = useRoute('GET /alerts', { ...subject, from: `now-${HOURS}h` }, { everyMs: 60_000 })
  const fired = data?.items.filter(({ firedAt }) => firedAt) ?? []
  const hours = Array.from({ length: HOURS }, (_, hour) => {
    const fromMs = answeredAtMs - (HOURS - hour) * HOUR_MS
    const during = fired.filter(
      ({ firedAt, resolvedAt }) =>
        (hour === HOURS - 1 || Date.parse(firedAt ?? '') < fromMs + HOUR_MS) &&
        (!resolvedAt || Date.parse(resolvedAt) >= fromMs),
    )
    if (during.length === 0) return 'h-1.5 bg-line'
    return during.some(({ severity }) => severity === 'critical') ? 'h-3.5 bg-critical' : 'h-2.5 bg-warning'
  })
  const summary = `${formatCount(incidentsOf(fired).length, 'incident')} here in the last ${HOURS} hours`
  return (
    <Explained tip={`${summary}. Each bar is an hour.`} className="flex h-6 items-end gap-px pb-1.5">
      <span className="mr-1.5 text-faint text-xs leading-3">24 h</span>
      <span className="sr-only">{data && summary}</span>
      {hours.map((look, hour) => (
        <span key={hour} className={`w-1 rounded-[1px] ${look}`} />
      ))}
    </Explained>
  )
}
