import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load, tryLoad } from '@/app/data/load.ts'
import { Incident } from './incident.tsx'
import { historyInput, zoomQuery } from './query.ts'

const loadZoom = createLoader(zoomQuery)

interface Props {
  params: Promise<{ id: string }>
  searchParams: Promise<SearchParams>
}

export default async function IncidentPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { id } = await params
  const seed = await load('GET /incidents/{id}', { id })
  const history = await tryLoad('GET /incidents/{id}/history', historyInput(seed.value, await loadZoom(searchParams)))
  // A mistyped range in a link must not cost the reader the incident. The chart says what is wrong with it.
  return <Incident key={id} seed={seed} history={history.seed ?? (await load('GET /incidents/{id}/history', { id }))} />
}
