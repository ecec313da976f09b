import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { pageInput } from '@/app/data/paging.ts'
import { PAGE_SIZE, pageQuery } from '../people/query.ts'
import { Tokens } from './tokens.tsx'

const loadQuery = createLoader(pageQuery)

export default async function TokensPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  return <Tokens seed={await load('GET /tokens', pageInput((await loadQuery(searchParams)).page, PAGE_SIZE))} />
}
