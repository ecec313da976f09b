'use client'

import { clsx } from 'clsx'
import { Archive, X } from 'lucide-react'
import type { SetValues } from 'nuqs'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { FoldButton } from '@/app/components/fold-button.tsx'
import { SearchInput, Select } from '@/app/components/form.tsx'
import { SourceSelect } from '@/app/components/source-select.tsx'
import { FLOW_STATUS, type StatusLook } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { useSummary } from '@/app/data/summary.ts'
import { STATUSES } from '@/lib/lag/reading.ts'
import { formatCount } from '@/lib/lag/words.ts'
import { FACET_WORDS, type OverviewQuery, overviewQuery } from './query.ts'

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
    <div className="flex items-center gap-2 border-b p-3 max-xl:flex-wrap">
      <SearchInput
        label="Filter flows"
        className="shrink-0 basis-40 max-xl:grow sm:basis-48"
        value={query.q}
        onChange={(event) => setQuery({ q: event.target.value, page: null }, { history: 'replace' })}
      />
      <SourceSelect value={query.source} onChange={(source) => setQuery({ source, page: null })} />
      <Select
        aria-label="Group by"
        className="max-w-36 shrink-0"
        value={query.by ?? ''}
        onChange={({ target }) => setQuery({ by: overviewQuery.by.parse(target.value), page: null })}
      >
        <option value="">Each flow</option>
        {Object.entries(FACET_WORDS).map(([facet, word]) => (
          <option key={facet} value={facet}>
            By {word}
          </option>
        ))}
      </Select>
      {(['group', 'owner'] as const).map(
        (facet) =>
          query[facet] !== null && (
            <Button
              key={facet}
              icon={X}
              title="Clear this filter"
              className="max-w-48"
              onClick={() => setQuery({ [facet]: null, page: null })}
            >
              <span className="truncate">{query[facet] || `No ${FACET_WORDS[facet]}`}</span>
            </Button>
          ),
      )}
      <fieldset
        aria-label="Status"
        className="flex min-w-0 flex-wrap gap-0.5 max-xl:basis-full xl:ml-auto xl:justify-end"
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
  return (
    <FoldButton folded={folded} onToggle={onToggle}>
      {folded ? 'Show' : 'Fold away'} {formatCount(healthy + idle, 'healthy or idle flow')}
    </FoldButton>
  )
}
