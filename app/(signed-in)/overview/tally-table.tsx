'use client'

import { clsx } from 'clsx'
import { createSerializer } from 'nuqs/server'
import type { ReactNode } from 'react'
import { FigureValue } from '@/app/components/figure.tsx'
import { FLOW_STATUS, StatusBadge } from '@/app/components/status.tsx'
import { RowLink, Table, Td, Th, Tr } from '@/app/components/table.tsx'
import type { Steady } from '@/app/data/steady.ts'
import { STATUSES } from '@/lib/lag/reading.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { Facet } from '@/lib/services/flows/facets.ts'
import type { TallyView } from '@/lib/services/flows/tallies.ts'
import { FACET_WORDS, type OverviewQuery, overviewQuery } from './query.ts'

const hrefOf = createSerializer(overviewQuery)

export function TallyTable({
  steady,
  by,
  query,
}: {
  steady: Steady<TallyView>
  by: Facet
  query: OverviewQuery
}): ReactNode {
  const word = FACET_WORDS[by]
  return (
    <Table
      label={`Flows by ${word}`}
      {...steady.holdProps}
      head={
        <>
          <Th className="w-30">Status</Th>
          <Th className="first-letter:uppercase">{word}</Th>
          <Th from="md">Worst flow</Th>
          <Th numeric from="md" className="w-36">
            Its wait
          </Th>
        </>
      }
    >
      {steady.rows.map((tally) => {
        const { name, flows, worst } = tally
        const counts = STATUSES.filter((status) => flows[status] > 0).map(
          (status) => `${formatCount(flows[status])} ${FLOW_STATUS[status].word.toLowerCase()}`,
        )
        const left = steady.hasLeft(tally)
        return (
          <Tr key={name} className={clsx('h-14.5', left && '*:not-[:nth-child(2)]:invisible')}>
            <Td>
              <StatusBadge look={FLOW_STATUS[worst.status]} plain />
            </Td>
            <Td>
              <RowLink
                href={hrefOf('/', { ...query, [by]: name, by: null, page: null })}
                className={name ? '' : 'text-muted'}
              >
                {name || `No ${word}`}
              </RowLink>
              <p className="truncate text-faint text-xs leading-5">
                {left ? 'No longer in this list' : counts.join(' · ')}
              </p>
            </Td>
            <Td from="md">
              <p className="truncate">{worst.name}</p>
              <p className="truncate text-faint text-xs leading-5">{worst.diagnosis.summary}</p>
            </Td>
            <Td numeric from="md">
              <FigureValue
                name="waitingSeconds"
                figure={worst.figures.waitingSeconds}
                className="font-semibold text-base"
              />
            </Td>
          </Tr>
        )
      })}
    </Table>
  )
}
