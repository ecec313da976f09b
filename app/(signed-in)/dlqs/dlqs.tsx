'use client'

import { clsx } from 'clsx'
import { Inbox, Play, SearchX } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { Unknown } from '@/app/components/figure.tsx'
import { SearchInput } from '@/app/components/form.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { SampleAge } from '@/app/components/sample-age.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { SourceSelect } from '@/app/components/source-select.tsx'
import { RowLink, Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useBrokers } from '@/app/data/brokers.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { useMay, useSummary } from '@/app/data/summary.ts'
import { formatRate } from '@/lib/lag/words.ts'
import type { DlqView } from '@/lib/services/dlqs/view.ts'
import { Lookup } from './lookup.tsx'
import { AddDlq, Marks } from './marks.tsx'
import { OpenCount } from './open-count.tsx'
import { dlqsInput, dlqsQuery, PAGE_SIZE } from './query.ts'

const VIEWS = [
  { value: 'dlqs', label: 'DLQs' },
  { value: 'find', label: 'Find a message' },
  { value: 'marks', label: 'Set by hand' },
] as const

export function Dlqs({ seed }: { seed: Seed<'GET /dlqs'> }): ReactNode {
  const [query, setQuery] = useQueryStates(dlqsQuery, { history: 'push' })
  const input = dlqsInput(query)
  const { data, outdated } = useLive(seed, input)
  const { rows, holdProps } = useSteadyRows(data.items, ({ id }) => id, JSON.stringify([input, outdated]))
  const filtered = Boolean(query.q || query.source || query.page > 1)
  return (
    <>
      <PageHeader
        title="Dead letters"
        description={
          <>
            Messages that their consumers gave up on. Open a DLQ to see why, and send them back
            <SampleAge source={query.source} />
          </>
        }
        actions={<AddDlq />}
      />
      <Card flush>
        <div className="flex flex-wrap gap-2 border-b p-3">
          {useMay('operator') && (
            <Segmented label="View" value={query.view} options={VIEWS} onChange={(view) => setQuery({ view })} />
          )}
          {query.view === 'find' && (
            <SearchInput
              autoFocus
              label="An id, or any text"
              className="grow basis-52"
              value={query.find}
              onChange={(event) => setQuery({ find: event.target.value }, { history: 'replace' })}
            />
          )}
          {query.view === 'dlqs' && (
            <div className="flex min-w-0 grow basis-64 gap-2 md:justify-end">
              <SearchInput
                label="Filter DLQs"
                className="basis-52 max-md:grow"
                value={query.q}
                onChange={(event) => setQuery({ q: event.target.value, page: null }, { history: 'replace' })}
              />
              <SourceSelect value={query.source} onChange={(source) => setQuery({ source, page: null })} />
            </div>
          )}
        </div>
        {query.view === 'find' && <Lookup text={query.find} />}
        {query.view === 'marks' && <Marks />}
        {query.view === 'dlqs' && (
          <>
            {rows.length > 0 && (
              <Table label="DLQs" head={HEAD} {...holdProps}>
                {rows.map((dlq) => (
                  <DlqRow key={dlq.id} dlq={dlq} />
                ))}
              </Table>
            )}
            {rows.length === 0 && !filtered && <NoDlqs />}
            {rows.length === 0 && filtered && (
              <Empty
                icon={SearchX}
                title="No DLQ matches"
                action={<Button onClick={() => setQuery(null)}>Show all</Button>}
              >
                The filter looks at the names of DLQs.
              </Empty>
            )}
            <Pager page={query.page} size={PAGE_SIZE} total={data.total} onPage={(page) => setQuery({ page })} />
          </>
        )}
      </Card>
    </>
  )
}

const HEAD = (
  <>
    <Th>DLQ</Th>
    <Th from="md">Fed by</Th>
    <Th from="lg" className="w-36">
      Inspected
    </Th>
    <Th numeric from="sm" className="w-24">
      Arrivals
    </Th>
    <Th numeric className="w-32">
      <Explained term tip="Dead letters that have been neither re-driven nor discarded.">
        Open
      </Explained>
    </Th>
  </>
)

function DlqRow({ dlq }: { dlq: DlqView }): ReactNode {
  const { copy, arrivalsPerSecond } = dlq
  const { label } = useBrokers()[dlq.kind]
  return (
    <Tr className="h-14.5">
      <Td>
        <div className="flex items-center gap-2">
          <RowLink href={`/dlqs/${dlq.id}`}>{dlq.name}</RowLink>
          {dlq.activeJobId && (
            <Badge tone="info" icon={Play}>
              Job under way
            </Badge>
          )}
        </div>
        <p className="truncate text-faint text-xs leading-5">
          {[dlq.source, label, dlq.vhost !== '/' && dlq.vhost].filter(Boolean).join(' · ')}
        </p>
      </Td>
      <Td from="md" className="truncate text-muted">
        {dlq.flows.map(({ name }) => name).join(', ') || <span className="text-faint">No known flow</span>}
      </Td>
      <Td from="lg" className="text-muted">
        {copy?.followed ? 'Followed live' : copy?.scannedAt ? <RelativeTime at={copy.scannedAt} /> : 'Not yet'}
      </Td>
      <Td numeric from="sm" className={arrivalsPerSecond ? 'font-medium text-warning' : 'text-faint'}>
        {arrivalsPerSecond === null ? <Unknown /> : formatRate(arrivalsPerSecond)}
      </Td>
      <Td numeric className={clsx('text-base', dlq.open === 0 ? 'text-faint' : 'font-semibold')}>
        <OpenCount dlq={dlq} />
      </Td>
    </Tr>
  )
}

function NoDlqs(): ReactNode {
  const connect = useSummary().sources.length === 0 && <ButtonLink href="/sources/new">Connect a source</ButtonLink>
  return (
    <Empty icon={Inbox} title="No DLQs found" action={connect}>
      Lagwise finds them by itself: by names such as <code className="font-mono text-xs">orders-dlt</code> or{' '}
      <code className="font-mono text-xs">emails.dlq</code>, and by RabbitMQ's dead-letter settings.
    </Empty>
  )
}
