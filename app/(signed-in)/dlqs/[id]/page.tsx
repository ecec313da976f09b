import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { openAlertsOf } from '../../alerts/query.ts'
import { Inbox } from './inbox.tsx'
import { CAUSES_LIMIT, filtersOf, inboxQuery, JOBS_LIMIT, messagesInput } from './query.ts'

const loadQuery = createLoader(inboxQuery)

export default async function DlqPage({
  params,
  searchParams,
}: {
  params: Promise<{ id: string }>
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  const { id } = await params
  const query = await loadQuery(searchParams)
  const [dlq, causes, messages, jobs, alerts] = await Promise.all([
    load('GET /dlqs/{id}', { id }),
    load('GET /dlqs/{id}/causes', { id, limit: CAUSES_LIMIT }),
    load('GET /dlqs/{id}/messages', messagesInput(id, query, filtersOf(query))),
    load('GET /dlqs/{id}/jobs', { id, limit: JOBS_LIMIT }),
    load('GET /alerts', openAlertsOf({ dlqId: id })),
  ])
  return <Inbox key={id} seeds={{ dlq, causes, messages, jobs, alerts }} />
}
