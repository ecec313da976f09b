import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load, tryLoad } from '@/app/data/load.ts'
import { openAlertsOf } from '../../alerts/query.ts'
import { Flow } from './flow.tsx'
import { rangeQuery } from './query.ts'

const loadRange = createLoader(rangeQuery)

interface Props {
  params: Promise<{ id: string }>
  searchParams: Promise<SearchParams>
}

export default async function FlowPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { id } = await params
  const [flow, alerts, history] = await Promise.all([
    load('GET /flows/{id}', { id }),
    load('GET /alerts', openAlertsOf({ flowId: id })),
    tryLoad('GET /flows/{id}/history', { id, ...(await loadRange(searchParams)) }),
  ])
  // A mistyped range in a link must not cost the reader the flow. The charts say what is wrong with it.
  return (
    <Flow
      key={id}
      seed={flow}
      alerts={alerts}
      history={history.seed ?? (await load('GET /flows/{id}/history', { id }))}
    />
  )
}
