'use client'

import { parseAsInteger, useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { Maybe } from '@/app/components/figure.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { formatCount } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'

const PAGE_SIZE = 10

export function Members({ flow }: { flow: FlowDetailView }): ReactNode {
  const [asked, setPage] = useQueryState('memberPage', parseAsInteger.withDefault(1))
  const page = Math.max(1, asked)
  const { groupType, groupState } = flow
  if (flow.members.length === 0) return null

  const members = flow.members.toSorted((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }))
  const idle = members.filter(({ partitions }) => partitions.length === 0).length
  const backlogs = new Map(flow.partitions.map(({ id, backlog }) => [id, backlog]))
  const backlogOf = (ids: number[]): number | null =>
    ids.reduce<number | null>((sum, id) => {
      const backlog = backlogs.get(id) ?? null
      return sum === null || backlog === null ? null : sum + backlog
    }, 0)
  const about = [
    formatCount(members.length, 'member'),
    idle > 0 && `${formatCount(idle)} with no partition`,
    groupType && `${groupType} group`,
    groupState,
  ]
  return (
    <Card flush title="Members" description={about.filter(Boolean).join(' · ')}>
      <Table
        label="Members"
        head={
          <>
            <Th>Client</Th>
            <Th from="sm">Host</Th>
            <Th>Partitions</Th>
            <Th numeric className="w-24">
              Backlog
            </Th>
          </>
        }
      >
        {members.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(({ id, clientId, host, partitions }) => {
          const owned = partitions.toSorted((a, b) => a - b).join(', ')
          return (
            <Tr key={id}>
              <Td className="truncate font-medium" title={id}>
                {clientId}
              </Td>
              <Td from="sm" className="truncate text-muted">
                {host}
              </Td>
              <Td className="truncate tabular-nums" title={owned}>
                {owned || <span className="text-faint">none: idle</span>}
              </Td>
              <Td numeric className="text-muted">
                {owned && <Maybe value={backlogOf(partitions)} format={formatCount} />}
              </Td>
            </Tr>
          )
        })}
      </Table>
      <Pager page={page} size={PAGE_SIZE} total={members.length} onPage={setPage} />
    </Card>
  )
}
