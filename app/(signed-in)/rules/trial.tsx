'use client'

import { clsx } from 'clsx'
import { useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { FLOW_STATUS, StatusBadge } from '@/app/components/status.tsx'
import { useRoute } from '@/app/data/live.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import { parseDurationSeconds } from '@/lib/config/duration.ts'
import { formatCount } from '@/lib/lag/words.ts'
import { Backtest } from './backtest.tsx'

const LISTED = 8

/** What a rule would do, as it is typed: the flows that it matches, and when it would have paged for one of them. */
export function Trial({ rule, storedName }: { rule: RouteInput<'POST /rules'>; storedName?: string }): ReactNode {
  const { match, shadow, quiet, processingTime } = rule
  // Half-typed, it is not yet a mistake to report.
  const sla = parseDurationSeconds(rule.sla) ? rule.sla : undefined
  const draft = { name: storedName, match, shadow, sla }
  const { data, error, outdated } = useRoute('POST /rule-previews', { ...draft, limit: LISTED }, { everyMs: 15_000 })
  const { rows, holdProps } = useSteadyRows(data?.items ?? [], ({ id }) => id, JSON.stringify([draft, outdated]))
  const [chosenId, choose] = useQueryState('flow')
  const chosen = rows.find(({ id }) => id === chosenId) ?? rows.find(({ coveredBy }) => !coveredBy) ?? rows[0]
  const lost = data ? data.total - data.covered : 0
  return (
    <div className="flex min-w-0 flex-col gap-4 lg:sticky lg:top-4">
      <Backtest
        flow={chosen}
        draft={
          sla === undefined
            ? null
            : {
                ...draft,
                sla,
                quiet,
                processingTime: parseDurationSeconds(processingTime ?? '') ? processingTime : undefined,
              }
        }
      />
      <Card
        flush
        title={<span role="status">{data ? `Matches ${formatCount(data.total, 'flow')}` : 'Matches'}</span>}
        description={
          lost > 0 &&
          `It would not cover ${formatCount(lost)} of them: another rule is more specific, or has a shorter SLA.`
        }
      >
        <div className="p-3 empty:hidden">
          <ErrorBox error={error} />
        </div>
        {data?.total === 0 && (
          <p className="px-4 py-6 text-center text-muted">
            No flow has these names now. The rule will cover any that turns up. A pattern must match the whole name: try
            a * at its end.
          </p>
        )}
        <ul aria-label="Matched flows" className="divide-y" {...holdProps}>
          {rows.map((flow) => (
            <li
              key={flow.id}
              className={clsx(
                'relative flex h-10 items-center gap-3 px-4',
                flow === chosen ? 'bg-accent/8 shadow-[inset_2px_0_var(--accent)]' : 'hover:bg-sunken/70',
              )}
            >
              <span className="flex w-22 shrink-0 max-sm:hidden">
                <StatusBadge look={FLOW_STATUS[flow.status]} plain />
              </span>
              <button
                type="button"
                data-row
                aria-pressed={flow === chosen}
                onClick={() => choose(flow.id)}
                className="truncate rounded-xs font-medium after:absolute after:inset-0"
              >
                {flow.name}
              </button>
              <span className="min-w-0 flex-1 truncate text-right text-faint text-xs">
                {flow.coveredBy
                  ? `stays with ${flow.coveredBy}`
                  : flow.rule && flow.rule !== storedName
                    ? `taken over from ${flow.rule}`
                    : flow.source}
              </span>
            </li>
          ))}
        </ul>
        {data && data.total > LISTED && (
          <p className="border-t px-4 py-2 text-faint">and {formatCount(data.total - LISTED)} more, doing no worse</p>
        )}
      </Card>
    </div>
  )
}
