import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Account } from './account.tsx'

export default async function AccountPage(): Promise<ReactNode> {
  return <Account user={(await load('GET /account', {})).value.user} />
}
