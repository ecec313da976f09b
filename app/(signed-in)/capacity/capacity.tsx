'use client'

import { Gauge } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { SearchInput } from '@/app/components/form.tsx'
import { LastAnswer } from '@/app/components/last-answer.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { SampleAge } from '@/app/components/sample-age.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { SourceSelect } from '@/app/components/source-select.tsx'
import { Table, Th } from '@/app/components/table.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { HEADROOM_VERDICTS } from '@/lib/lag/headroom.ts'
import { formatCount } from '@/lib/lag/words.ts'
import { capacityInput, capacityQuery, PAGE_SIZE } from './query.ts'
import { CapacityRow, VERDICTS } from './row.tsx'

const FACTORS = [1, 2, 3, 5, 10, 20]

/** This page is for planning. */
const EVERY_MS = 10_000

export function Capacity({ seed }: { seed: Seed<'GET /capacity'> }): ReactNode {
  const [query, setQuery] = useQueryStates(capacityQuery, { history: 'push' })
  const { factor, q, source, page } = query
  const { data, outdated, error } = useLive(seed, capacityInput(query), { everyMs: EVERY_MS })
  const { rows, hasLeft, holdProps } = useSteadyRows(data.items, ({ id }) => id, JSON.stringify([query, outdated]))
  const { verdicts } = data
  const tally = HEADROOM_VERDICTS.filter((verdict) => verdicts[verdict] > 0).map(
    (verdict) => `${formatCount(verdicts[verdict])} ${VERDICTS[verdict].word.toLowerCase()}`,
  )
  return (
    <>
      <PageHeader
        title="Capacity"
        description={
          <>
            Which flows give way first as traffic grows, and the consumers each would need
            <SampleAge source={source} />
          </>
        }
        actions={
          <>
            <SourceSelect value={source} onChange={(source) => setQuery({ source, page: null })} />
            <Segmented
              label="Traffic"
              value={factor}
              options={[...new Set([...FACTORS, factor])].map((value) => ({ value, label: `×${value}` }))}
              onChange={(factor) => setQuery({ factor, page: null })}
            />
          </>
        }
      />
      <LastAnswer error={error}>
        {data.total === 0 && !q && !outdated ? (
          <Card>
            <Empty
              icon={Gauge}
              title="No flows to rank"
              action={<ButtonLink href="/sources">Check the sources</ButtonLink>}
            >
              Once a source has flows, they are listed here by how much more traffic each can take.
            </Empty>
          </Card>
        ) : (
          <Card
            flush
            title={factor === 1 ? 'At present traffic' : `At ${factor} times the present traffic`}
            description={tally.join(' · ') || 'No flow matches'}
            actions={
              <SearchInput
                label="Filter flows"
                value={q}
                onChange={({ target }) => setQuery({ q: target.value, page: null }, { history: 'replace' })}
              />
            }
          >
            <Table
              label="Flows by headroom"
              {...holdProps}
              head={
                <>
                  <Th from="sm" className="w-30">
                    Verdict
                  </Th>
                  <Th className="max-sm:pl-4">Flow</Th>
                  <Th numeric className="w-22 sm:w-26">
                    <Explained
                      term
                      tip="How many times its present arrivals a flow can take with the consumers that it has."
                    >
                      Headroom
                    </Explained>
                  </Th>
                  <Th from="xl" className="w-36">
                    <span className="sr-only">Headroom against the traffic asked for</span>
                  </Th>
                  <Th numeric from="md" className="w-26">
                    Arrivals ×{factor}
                  </Th>
                  <Th numeric from="md" className="w-26">
                    Consumers
                  </Th>
                  <Th numeric className="w-24 sm:w-36">
                    <Explained
                      term
                      tip="Consumers to take that traffic at 70% busy, and to clear the backlog within the SLA."
                    >
                      Needed
                    </Explained>
                  </Th>
                </>
              }
            >
              {rows.map((flow) => (
                <CapacityRow key={flow.id} flow={flow} factor={factor} left={hasLeft(flow)} />
              ))}
            </Table>
            <Pager page={page} size={PAGE_SIZE} total={data.total} onPage={(page) => setQuery({ page })} />
          </Card>
        )}
      </LastAnswer>
      {verdicts.unproven > 0 && (
        <p className="max-w-3xl text-faint">
          Lagwise learns how fast consumers can go only while they have a backlog, so a flow that has always kept up is
          unproven. Give its rule a processing time, or run a load test, for a firm answer.
        </p>
      )}
    </>
  )
}
