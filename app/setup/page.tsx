import { redirect } from 'next/navigation'
import type { SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { Field, Input } from '@/app/components/form.tsx'
import { AccountForm, Entrance } from '@/app/shell/entrance.tsx'
import { published } from '@/lib/api/published.ts'
import { SetupLinkNeeded } from './link-needed.tsx'

export default async function SetupPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const { token } = await searchParams
  if (!(await published().needsSetup())) redirect('/')
  if (typeof token !== 'string') return <SetupLinkNeeded />
  return (
    <Entrance title="Create the admin" lead="This account can connect brokers and decide who is paged.">
      <AccountForm path="setup" submit="Create account">
        <input type="hidden" name="token" value={token} />
        <Field name="name" label="Name" hint="Shown beside what you do here.">
          <Input autoComplete="name" autoFocus />
        </Field>
        <Field name="email" label="Email">
          <Input type="email" autoComplete="username" />
        </Field>
        <Field name="password" label="Password" hint="At least 8 characters.">
          <Input type="password" autoComplete="new-password" />
        </Field>
      </AccountForm>
    </Entrance>
  )
}
