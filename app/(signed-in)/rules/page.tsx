import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { draftFor, draftOf } from './draft.ts'
import { RuleEditor } from './editor.tsx'
import { editorQuery, rulesInput, rulesQuery } from './query.ts'
import { Rules } from './rules.tsx'

const loadEditorQuery = createLoader(editorQuery)
const loadRulesQuery = createLoader(rulesQuery)

export default async function RulesPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const { new: fresh, edit, ...match } = await loadEditorQuery(searchParams)
  if (!fresh && !edit) return <Rules seed={await load('GET /rules', rulesInput(await loadRulesQuery(searchParams)))} />
  const stored = edit ? (await load('GET /rules/{name}', { name: edit })).value : undefined
  const channels = (await load('GET /channels', { limit: 1000 })).value.items.map(({ name }) => name)
  const initial = stored ? draftOf(stored) : draftFor(match)
  return <RuleEditor key={JSON.stringify([edit, match])} initial={initial} stored={stored} channels={channels} />
}
