import { redirect } from 'next/navigation'
import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Overview } from './overview/overview.tsx'
import { dlqsInput, flowsInput, foldsByDefault, incidentsInput, overviewQuery } from './overview/query.ts'

const loadQuery = createLoader(overviewQuery)

export default async function OverviewPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  const { value: summary } = await load('GET /summary', {})
  if (summary.sources.length === 0) redirect(summary.actor.role === 'admin' ? '/sources/new' : '/sources')
  const query = await loadQuery(searchParams)
  const fold = foldsByDefault(summary.flows)
  const input = flowsInput(query, fold)
  const [incidents, dlqs, flows, tallies] = await Promise.all([
    load('GET /flows', incidentsInput),
    load('GET /dlqs', dlqsInput),
    load('GET /flows', input),
    query.by ? load('GET /flow-tallies', { ...input, by: query.by }) : undefined,
  ])
  return <Overview incidents={incidents} dlqs={dlqs} flows={flows} tallies={tallies} foldByDefault={fold} />
}
