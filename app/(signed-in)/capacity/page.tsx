import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Capacity } from './capacity.tsx'
import { capacityInput, capacityQuery } from './query.ts'

const loadQuery = createLoader(capacityQuery)

export default async function CapacityPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  return <Capacity seed={await load('GET /capacity', capacityInput(await loadQuery(searchParams)))} />
}
