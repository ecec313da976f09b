import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Job } from './job.tsx'

export default async function JobPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params
  return <Job key={id} seed={await load('GET /jobs/{id}', { id })} />
}
