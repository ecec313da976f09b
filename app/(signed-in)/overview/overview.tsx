'use client'

import { useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { HeldHeight } from '@/app/components/held-height.tsx'
import { LastAnswer } from '@/app/components/last-answer.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { Filters, FoldToggle } from './filters.tsx'
import { FlowTable } from './flow-table.tsx'
import { Incidents } from './incidents.tsx'
import { NoFlows } from './no-flows.tsx'
import { flowsInput, isFiltered, isFolded, overviewQuery, PAGE_SIZE } from './query.ts'
import { Coverage, Verdict } from './verdict.tsx'

export interface OverviewProps {
  incidents: Seed<'GET /flows'>
  flows: Seed<'GET /flows'>
  foldByDefault: boolean
}

export function Overview({ incidents, flows, foldByDefault }: OverviewProps): ReactNode {
  const [query, setQuery] = useQueryStates(overviewQuery, { history: 'push' })
  const input = flowsInput(query, foldByDefault)
  const { data, outdated, error } = useLive(flows, input)
  const steady = useSteadyRows(data.items, ({ id }) => id, JSON.stringify([input, outdated]))
  const folded = isFolded(query, foldByDefault)
  return (
    <>
      <PageHeader title="Overview" description={<Coverage />} />
      <LastAnswer error={error}>
        <HeldHeight held={steady.held}>
          <Card flush>
            <Verdict />
            <Incidents seed={incidents} />
          </Card>
        </HeldHeight>
        <Card flush>
          <Filters query={query} setQuery={setQuery} />
          {steady.rows.length > 0 ? (
            <FlowTable steady={steady} />
          ) : (
            <NoFlows
              reason={isFiltered(query) || query.page > 1 ? 'filtered' : folded ? 'folded' : 'none'}
              onClear={() => setQuery(null)}
            />
          )}
          <Pager page={query.page} size={PAGE_SIZE} total={data.total} onPage={(page) => setQuery({ page })} />
          {!isFiltered(query) && (
            <FoldToggle folded={folded} onToggle={() => setQuery({ healthy: folded ? 'show' : 'hide', page: null })} />
          )}
        </Card>
      </LastAnswer>
    </>
  )
}
