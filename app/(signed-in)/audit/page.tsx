import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load, tryLoad } from '@/app/data/load.ts'
import { ForAdmins } from '../people/for-admins.tsx'
import { Audit } from './audit.tsx'
import { auditInput, auditQuery, PAGE_SIZE } from './query.ts'

const loadQuery = createLoader(auditQuery)

export default async function AuditPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const choices = await tryLoad('GET /audit-choices', {})
  if (choices.problem) return <ForAdmins title="Audit log" problem={choices.problem} />
  // With a filter that is refused, the page still opens and says what is wrong.
  const { seed } = await tryLoad('GET /audit', auditInput(await loadQuery(searchParams)))
  return <Audit seed={seed ?? (await load('GET /audit', { limit: PAGE_SIZE }))} choices={choices.seed.value} />
}
