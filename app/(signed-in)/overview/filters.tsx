'use client'

import { clsx } from 'clsx'
import { Archive, ChevronDown, ChevronUp } from 'lucide-react'
import type { SetValues } from 'nuqs'
import type { ReactNode } from 'react'
import { SearchInput } from '@/app/components/form.tsx'
import { SourceSelect } from '@/app/components/source-select.tsx'
import { FLOW_STATUS, type StatusLook } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { useSummary } from '@/app/data/summary.ts'
import { STATUSES } from '@/lib/lag/reading.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { OverviewQuery, overviewQuery } from './query.ts'

const RETIRED: StatusLook = { word: 'Retired', tone: 'neutral', icon: Archive }

export function Filters({
  query,
  setQuery,
}: {
  query: OverviewQuery
  setQuery: SetValues<typeof overviewQuery>
}): ReactNode {
  const { flows, retiredFlows } = useSummary()
  const chips = [
    ...STATUSES.map((status) => ({ status, look: FLOW_STATUS[status], count: flows[status] })),
    { status: 'retired' as const, look: RETIRED, count: retiredFlows },
  ].filter(({ status, count }) => count > 0 || status === query.status)
  return (
    <div className="flex items-center gap-2 border-b p-3 max-md:flex-wrap">
      <SearchInput
        label="Filter flows"
        className="shrink-0 basis-32 max-md:grow md:basis-52"
        value={query.q}
        onChange={(event) => setQuery({ q: event.target.value, page: null }, { history: 'replace' })}
      />
      <SourceSelect value={query.source} onChange={(source) => setQuery({ source, page: null })} />
      <fieldset
        aria-label="Status"
        className="-m-1 flex min-w-0 gap-0.5 overflow-x-auto p-1 [scrollbar-width:none] max-md:basis-full md:ml-auto"
      >
        {chips.map(({ status, look, count }) => (
          <button
            key={status}
            type="button"
            aria-pressed={status === query.status}
            onClick={() => setQuery({ status: status === query.status ? null : status, page: null })}
            className="flex h-8 shrink-0 items-center gap-1.5 rounded-md border border-transparent px-2 text-muted hover:bg-sunken aria-pressed:border-line-strong aria-pressed:bg-sunken aria-pressed:text-ink"
          >
            <look.icon className={clsx('size-3.5', TONE_TEXT[look.tone])} />
            {look.word} <span className="font-medium text-ink tabular-nums">{formatCount(count)}</span>
          </button>
        ))}
      </fieldset>
    </div>
  )
}

export function FoldToggle({ folded, onToggle }: { folded: boolean; onToggle(): void }): ReactNode {
  const { healthy, idle } = useSummary().flows
  if (healthy + idle === 0) return null
  const Chevron = folded ? ChevronDown : ChevronUp
  return (
    <button
      type="button"
      onClick={onToggle}
      className="flex h-10 w-full items-center gap-1.5 border-t px-4 text-muted -outline-offset-2 hover:bg-sunken/70"
    >
      <Chevron className="size-3.5" />
      {folded ? 'Show' : 'Fold away'} {formatCount(healthy + idle, 'healthy or idle flow')}
    </button>
  )
}
