'use client'

import { useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { HeldHeight } from '@/app/components/held-height.tsx'
import { LastAnswer } from '@/app/components/last-answer.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { useLive, useRoute } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { useHasManySources } from '@/app/data/summary.ts'
import { DeadLetters } from './dead-letters.tsx'
import { Filters, FoldToggle } from './filters.tsx'
import { FlowTable } from './flow-table.tsx'
import { Incidents } from './incidents.tsx'
import { NoFlows } from './no-flows.tsx'
import { flowsInput, isFiltered, isFolded, overviewQuery, PAGE_SIZE } from './query.ts'
import { TallyTable } from './tally-table.tsx'
import { Coverage, Verdict } from './verdict.tsx'

export interface OverviewProps {
  incidents: Seed<'GET /flows'>
  dlqs: Seed<'GET /dlqs'>
  flows: Seed<'GET /flows'>
  tallies?: Seed<'GET /flow-tallies'>
  foldByDefault: boolean
}

export function Overview(props: OverviewProps): ReactNode {
  const [query, setQuery] = useQueryStates(overviewQuery, { history: 'push' })
  const { by } = query
  const input = flowsInput(query, props.foldByDefault)
  const flows = useLive(props.flows, input, { enabled: !by })
  const tallies = useRoute(
    'GET /flow-tallies',
    { ...input, by: by ?? 'source' },
    { enabled: by !== null, seed: props.tallies },
  )
  // The flows stay on screen until their first tallies have come.
  const tallied = by && tallies.data
  const view = JSON.stringify([input, by, flows.outdated, tallies.outdated])
  const flowRows = useSteadyRows(flows.data.items, ({ id }) => id, view)
  const tallyRows = useSteadyRows(tallies.data?.items ?? [], ({ name }) => name, view)
  const { rows, held } = tallied ? tallyRows : flowRows
  const manySources = useHasManySources()
  const folded = isFolded(query, props.foldByDefault)
  return (
    <>
      <PageHeader title="Overview" description={<Coverage />} />
      <LastAnswer error={(by ? tallies : flows).error}>
        <HeldHeight held={held}>
          <Card flush>
            <Verdict />
            <Incidents seed={props.incidents} />
            <DeadLetters seed={props.dlqs} />
          </Card>
        </HeldHeight>
        <Card flush>
          <Filters query={query} setQuery={setQuery} />
          {rows.length === 0 ? (
            <NoFlows
              reason={isFiltered(query) || query.page > 1 ? 'filtered' : folded ? 'folded' : 'none'}
              onClear={() => setQuery(null)}
            />
          ) : tallied ? (
            <TallyTable steady={tallyRows} by={by} query={query} />
          ) : (
            <FlowTable steady={flowRows} withSource={manySources && !query.source} />
          )}
          <Pager
            page={query.page}
            size={PAGE_SIZE}
            total={(tallied || flows.data).total}
            onPage={(page) => setQuery({ page })}
          />
          {!isFiltered(query) && !by && (
            <FoldToggle folded={folded} onToggle={() => setQuery({ healthy: folded ? 'show' : 'hide', page: null })} />
          )}
        </Card>
      </LastAnswer>
    </>
  )
}
