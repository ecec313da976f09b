import { notFound, redirect } from 'next/navigation'
import type { SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { PageHeader } from '@/app/components/page-header.tsx'
import { load } from '@/app/data/load.ts'
import { published } from '@/lib/api/published.ts'
import { SourceForm } from '../source-form.tsx'

export default async function EditSourcePage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  const { name } = await searchParams
  const { value } = await load('GET /sources', { limit: 1000 })
  const source = value.items.find((item) => item.name === name) ?? notFound()
  if (source.origin === 'file') redirect('/sources')
  return (
    <div className="mx-auto flex w-full max-w-xl flex-col gap-4">
      <PageHeader title={`Edit ${source.name}`} back={{ href: '/sources', label: 'Sources' }} />
      <SourceForm forms={published().brokerForms} stored={source} />
    </div>
  )
}
