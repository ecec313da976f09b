import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Dlqs } from './dlqs.tsx'
import { dlqsInput, dlqsQuery } from './query.ts'

const loadQuery = createLoader(dlqsQuery)

export default async function DlqsPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  return <Dlqs seed={await load('GET /dlqs', dlqsInput(await loadQuery(searchParams)))} />
}
