'use client'

import { clsx } from 'clsx'
import { X } from 'lucide-react'
import { parseAsInteger, parseAsStringLiteral, useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { FigureTerm, Maybe, Unknown } from '@/app/components/figure.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useSteadyRows } from '@/app/data/steady.ts'
import { formatCount, formatRate, formatSeconds } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import { HeatMap } from './heat-map.tsx'
import { isOverSla, PARTITION_STATE, type Partition, worstFirst } from './partition-look.ts'
import { SuspectsButton } from './skips.tsx'

const PAGE_SIZE = 12

const partitionQuery = {
  partition: parseAsInteger,
  partitionOrder: parseAsStringLiteral(['worst', 'number']).withDefault('worst'),
  partitionPage: parseAsInteger.withDefault(1),
}

function tally(partitions: Partition[]): string {
  const byState = Map.groupBy(partitions, ({ state }) => state as string)
  return Object.entries(PARTITION_STATE)
    .filter(([state]) => byState.has(state))
    .map(([state, { word }]) => `${formatCount(byState.get(state)?.length ?? 0)} ${word.toLowerCase()}`)
    .join(', ')
}

export function Partitions({ flow }: { flow: FlowDetailView }): ReactNode {
  const [query, setQuery] = useQueryStates(partitionQuery)
  const { partition: chosen, partitionOrder: order } = query
  const page = Math.max(1, query.partitionPage)
  const byNumber = flow.partitions.toSorted((a, b) => a.id - b.id)
  const listed =
    chosen !== null
      ? byNumber.filter(({ id }) => id === chosen)
      : order === 'worst'
        ? byNumber.toSorted(worstFirst)
        : byNumber
  const onPage = listed.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
  const { rows, holdProps } = useSteadyRows(onPage, ({ id }) => String(id), JSON.stringify(query))
  if (flow.partitions.length === 0) return null

  const current = new Map(flow.partitions.map((partition) => [partition.id, partition]))
  const owners = Map.groupBy(
    flow.members.flatMap((member) => member.partitions.map((id) => ({ id, member }))),
    ({ id }) => id,
  )
  return (
    <Card
      id="partitions"
      flush
      title="Partitions"
      description={`${tally(flow.partitions)}. The flow's times are those of its worst partition.`}
      actions={
        chosen !== null ? (
          <Button icon={X} onClick={() => setQuery({ partition: null })}>
            Show all partitions
          </Button>
        ) : (
          <Segmented
            label="Order of partitions"
            value={order}
            options={[
              { value: 'worst', label: 'Worst first' },
              { value: 'number', label: 'By number' },
            ]}
            onChange={(partitionOrder) => setQuery({ partitionOrder, partitionPage: null })}
          />
        )
      }
    >
      {flow.partitions.length > 1 && (
        <HeatMap
          partitions={byNumber}
          slaSeconds={flow.slaSeconds}
          chosen={chosen}
          onChoose={(partition) => setQuery({ partition, partitionPage: null })}
        />
      )}
      <Table
        label="Partitions"
        {...holdProps}
        head={
          <>
            <Th className="w-14">No.</Th>
            <Th className="sm:w-28">State</Th>
            <Th from="sm">Owner</Th>
            <Th numeric className="w-22 sm:w-26">
              <FigureTerm name="waitingSeconds" />
            </Th>
            <Th numeric className="w-22 max-md:pr-4 sm:w-24">
              <FigureTerm name="backlog" />
            </Th>
            <Th numeric from="md" className="w-22">
              <FigureTerm name="arrivalsPerSecond" />
            </Th>
            <Th numeric from="md" className="w-22 max-xl:pr-4">
              <FigureTerm name="drainPerSecond" />
            </Th>
            <Th numeric from="xl" className="w-40">
              Committed offset
            </Th>
          </>
        }
      >
        {rows.slice(0, PAGE_SIZE).map((row) => (
          <PartitionRow
            key={row.id}
            flow={flow}
            partition={current.get(row.id) ?? row}
            owners={owners.get(row.id)?.map(({ member }) => member) ?? []}
          />
        ))}
      </Table>
      <Pager
        page={page}
        size={PAGE_SIZE}
        total={listed.length}
        onPage={(partitionPage) => setQuery({ partitionPage })}
      />
    </Card>
  )
}

interface PartitionRowProps {
  flow: FlowDetailView
  partition: Partition
  owners: FlowDetailView['members']
}

function PartitionRow({ flow, partition, owners }: PartitionRowProps): ReactNode {
  const { id, state, start, committed, end } = partition
  const [owner] = owners
  return (
    <Tr>
      <Td className="font-medium tabular-nums">{id}</Td>
      <Td>
        <StatusBadge look={PARTITION_STATE[state]} plain />
        {state === 'stalled' && <SuspectsButton flow={flow} partition={id} />}
      </Td>
      <Td from="sm" className="truncate" title={owner?.id}>
        {owner?.clientId}{' '}
        <span className="text-faint">
          {owner ? owner.host : 'none'}
          {owners.length > 1 && ` and ${owners.length - 1} more`}
        </span>
      </Td>
      <Td
        numeric
        className={clsx('whitespace-nowrap font-semibold', isOverSla(partition, flow.slaSeconds) && 'text-critical')}
      >
        <Maybe value={partition.waitingSeconds} format={formatSeconds} />
      </Td>
      <Td numeric className="text-muted max-md:pr-4">
        <Maybe value={partition.backlog} format={formatCount} />
      </Td>
      <Td numeric from="md" className="text-muted">
        <Maybe value={partition.arrivalsPerSecond} format={formatRate} />
      </Td>
      <Td numeric from="md" className="text-muted max-xl:pr-4">
        <Maybe value={partition.drainPerSecond} format={formatRate} />
      </Td>
      <Td numeric from="xl" className="text-muted">
        <Explained tip={`The log runs from ${start ?? 'an unknown offset'} to ${end ?? 'an unknown offset'}.`}>
          {committed ?? (state === 'unknown' ? <Unknown /> : 'none')}
        </Explained>
      </Td>
    </Tr>
  )
}
