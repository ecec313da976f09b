import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Shell } from '@/app/shell/shell.tsx'
import { published } from '@/lib/api/published.ts'

export default async function SignedInLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <Shell seed={await load('GET /summary', {})} brokers={published().brokers}>
      {children}
    </Shell>
  )
}
