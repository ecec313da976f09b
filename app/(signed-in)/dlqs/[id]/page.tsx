import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load, tryLoad } from '@/app/data/load.ts'
import { openAlertsOf } from '../../alerts/query.ts'
import { Inbox } from './inbox.tsx'
import { Outside } from './outside.tsx'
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
    tryLoad('GET /dlqs/{id}/causes', { id, limit: CAUSES_LIMIT }),
    tryLoad('GET /dlqs/{id}/messages', messagesInput(id, query, filtersOf(query))),
    load('GET /dlqs/{id}/jobs', { id, limit: JOBS_LIMIT }),
    load('GET /alerts', openAlertsOf({ dlqId: id })),
  ])
  if (causes.problem?.code === 'forbidden') return <Outside key={id} seeds={{ dlq, jobs, alerts }} />
  if (causes.problem) throw new Error(causes.problem.detail)
  // A mistyped filter in a link must not cost the reader the DLQ. The list says what is wrong with it.
  const listed = messages.seed ?? (await load('GET /dlqs/{id}/messages', { id, limit: 1 }))
  return <Inbox key={id} seeds={{ dlq, causes: causes.seed, messages: listed, jobs, alerts }} />
}
