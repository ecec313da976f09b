'use client'

import { clsx } from 'clsx'
import dynamic from 'next/dynamic'
import { parseAsString, useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { useRoute } from '@/app/data/live.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { BacktestView, MatchedFlowView } from '@/lib/services/rules/view.ts'

// The list of rules shares this page, and has no use for a chart library.
const BacktestChart = dynamic(() => import('./backtest-chart.tsx').then((module) => module.BacktestChart), {
  ssr: false,
})

export type Replayed = BacktestView['flows'][number]

const RANGES = ['1h', '6h', '24h'].map((label) => ({ label, value: `now-${label}` }))
const LISTED_BREACHES = 3

const rangeQuery = { from: parseAsString.withDefault('now-24h'), to: parseAsString.withDefault('now') }

interface BacktestProps {
  flow: MatchedFlowView | undefined
  /** Null while there is no SLA to try. */
  draft: RouteInput<'POST /rule-backtests'> | null
}

export function Backtest({ flow, draft }: BacktestProps): ReactNode {
  const [range, setRange] = useQueryStates(rangeQuery)
  const enabled = flow !== undefined && draft !== null
  const input = { match: {}, sla: '', ...draft, ...range, flowIds: flow && [flow.id] }
  const { data, error, outdated } = useRoute('POST /rule-backtests', input, { enabled, everyMs: false })
  const replayed = flow && data?.flows[0]
  return (
    <Card
      title="Backtest"
      description={<span className="block truncate">{replayed?.name ?? 'When this rule would have paged'}</span>}
      actions={
        <Segmented
          label="Range"
          value={range.from}
          options={RANGES}
          onChange={(from) => setRange({ from, to: null })}
        />
      }
    >
      <div aria-busy={outdated} className={clsx('flex min-h-85 flex-col gap-3', !enabled && replayed && 'grayscale')}>
        <ErrorBox error={error} />
        {data && replayed?.from ? (
          <>
            <Verdict replayed={replayed} />
            <div className="min-h-76">
              <BacktestChart
                replayed={replayed}
                slaSeconds={data.slaSeconds}
                onZoom={(fromMs, toMs) => setRange({ from: String(fromMs), to: String(toMs) }, { history: 'push' })}
              />
            </div>
            <Breaches breaches={replayed.breaches} />
          </>
        ) : (
          <p className="m-auto max-w-72 text-center text-muted">
            {!draft && 'Give an SLA, with its unit, to try it on stored history.'}
            {draft && !flow && 'Once the rule matches a flow, it is tried on that flow’s stored history.'}
            {enabled && (replayed ? 'Lagwise has no samples of this flow in that range.' : !error && 'Replaying…')}
          </p>
        )}
      </div>
    </Card>
  )
}

function Verdict({ replayed: { from, to, pages, breaches } }: { replayed: Replayed }): ReactNode {
  const sent = pages.filter(({ quiet }) => !quiet).length
  const span = formatSeconds(Math.round((Date.parse(to ?? '') - Date.parse(from ?? '')) / 1000))
  const broke = breaches.length === 0 ? 'never passed the SLA' : `passed the SLA ${times(breaches.length)}`
  return (
    <p role="status" className="text-muted">
      <strong className="font-semibold text-base text-ink">
        {sent === 0 ? 'It would not have paged' : `It would have paged ${times(sent)}`}
      </strong>{' '}
      in {span} of history{sent < pages.length && `, with ${pages.length - sent} more kept quiet`}. Waiting {broke}.
    </p>
  )
}

function times(count: number): string {
  return ['once', 'twice'][count - 1] ?? formatCount(count, 'time')
}

function Breaches({ breaches }: Pick<Replayed, 'breaches'>): ReactNode {
  return (
    <ul className="flex flex-col gap-0.5 text-muted empty:hidden">
      {breaches.slice(-LISTED_BREACHES).map(({ from, leadSeconds }) => (
        <li key={from}>
          Breach at <AbsoluteTime at={from} style="second" />:{' '}
          <span className={clsx('font-medium', leadSeconds && leadSeconds > 0 ? 'text-good' : 'text-warning')}>
            {leadSeconds === null
              ? 'no page'
              : leadSeconds > 0
                ? `paged ${formatSeconds(leadSeconds)} ahead`
                : 'paged with no time to spare'}
          </span>
        </li>
      ))}
    </ul>
  )
}
