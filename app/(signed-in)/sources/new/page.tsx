import type { ReactNode } from 'react'
import { PageHeader } from '@/app/components/page-header.tsx'
import { load } from '@/app/data/load.ts'
import { published } from '@/lib/api/published.ts'
import { SourceForm } from '../source-form.tsx'

export default async function NewSourcePage(): Promise<ReactNode> {
  const first = (await load('GET /sources', { limit: 1 })).value.total === 0
  return (
    <div className="mx-auto flex w-full max-w-xl flex-col gap-4">
      <PageHeader
        title={first ? 'Connect your first source' : 'Connect a source'}
        back={first ? undefined : { href: '/sources', label: 'Sources' }}
        description="Lagwise finds the flows and DLQs by itself. Watching never joins a group, commits an offset or takes a message."
      />
      <SourceForm forms={published().brokerForms} />
    </div>
  )
}
