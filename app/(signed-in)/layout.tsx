import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Shell } from '@/app/shell/shell.tsx'

export default async function SignedInLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return <Shell seed={await load('GET /summary', {})}>{children}</Shell>
}
