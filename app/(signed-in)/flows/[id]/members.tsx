'use client'

import { parseAsInteger, useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { FigureTerm, Maybe } from '@/app/components/figure.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { useSteadyRows } from '@/app/data/steady.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import type { Partition } from './partition-look.ts'

const PAGE_SIZE = 10

/** Waits that differ by less than this are a matter of when each last committed. */
const JITTER_SECONDS = 15

type Member = FlowDetailView['members'][number] & Pick<Partition, 'backlog' | 'waitingSeconds'>

/** Worst first, so that one slow member among fifty is on the first page. */
function membersOf({ members, partitions }: FlowDetailView): Member[] {
  const byId = new Map(partitions.map((partition) => [partition.id, partition]))
  const known = (ids: number[], name: 'backlog' | 'waitingSeconds'): number[] | undefined => {
    const values = ids.flatMap((id) => byId.get(id)?.[name] ?? [])
    return values.length === ids.length ? values : undefined
  }
  const urgency = ({ waitingSeconds }: Member): number => Math.floor((waitingSeconds ?? 0) / JITTER_SECONDS)
  return members
    .map((member) => ({
      ...member,
      backlog: known(member.partitions, 'backlog')?.reduce((sum, value) => sum + value, 0) ?? null,
      waitingSeconds: known(member.partitions, 'waitingSeconds')?.reduce((a, b) => Math.max(a, b), 0) ?? null,
    }))
    .sort((a, b) => urgency(b) - urgency(a) || a.id.localeCompare(b.id, 'en', { numeric: true }))
}

export function Members({ flow }: { flow: FlowDetailView }): ReactNode {
  const [asked, setPage] = useQueryState('memberPage', parseAsInteger.withDefault(1))
  const page = Math.max(1, asked)
  const { groupType, groupState } = flow
  const members = membersOf(flow)
  const onPage = members.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
  const { rows, holdProps } = useSteadyRows(onPage, ({ id }) => id, String(page))
  if (members.length === 0) return null

  const current = new Map(members.map((member) => [member.id, member]))
  const idle = members.filter(({ partitions }) => partitions.length === 0).length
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
        {...holdProps}
        head={
          <>
            <Th>Client</Th>
            <Th from="sm">Host</Th>
            <Th from="sm">Partitions</Th>
            <Th numeric className="w-26">
              <FigureTerm name="waitingSeconds" />
            </Th>
            <Th numeric className="w-24">
              <FigureTerm name="backlog" />
            </Th>
          </>
        }
      >
        {rows.slice(0, PAGE_SIZE).map((row) => {
          const { id, clientId, host, partitions, backlog, waitingSeconds } = current.get(row.id) ?? row
          const owned = partitions.toSorted((a, b) => a - b).join(', ')
          return (
            <Tr key={id}>
              <Td className="truncate font-medium" title={id}>
                {clientId}
              </Td>
              <Td from="sm" className="truncate text-muted">
                {host}
              </Td>
              <Td from="sm" className="truncate tabular-nums" title={owned}>
                {owned}
              </Td>
              <Td numeric className="whitespace-nowrap font-semibold">
                {owned ? (
                  <Maybe value={waitingSeconds} format={formatSeconds} />
                ) : (
                  <span className="font-normal text-faint">idle</span>
                )}
              </Td>
              <Td numeric className="text-muted">
                {owned && <Maybe value={backlog} format={formatCount} />}
              </Td>
            </Tr>
          )
        })}
      </Table>
      <Pager page={page} size={PAGE_SIZE} total={members.length} onPage={setPage} />
    </Card>
  )
}
