import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { tryLoad } from '@/app/data/load.ts'
import { pageInput } from '@/app/data/paging.ts'
import { ForAdmins } from './for-admins.tsx'
import { People } from './people.tsx'
import { PAGE_SIZE, pageQuery } from './query.ts'

const loadQuery = createLoader(pageQuery)

export default async function PeoplePage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  const { seed, problem } = await tryLoad('GET /users', pageInput((await loadQuery(searchParams)).page, PAGE_SIZE))
  return seed ? <People seed={seed} /> : <ForAdmins title="People" problem={problem} />
}
