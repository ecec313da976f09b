import { connection } from 'next/server'
import type { ReactNode } from 'react'
import { Field, Input } from '@/app/components/form.tsx'
import { AccountForm, Entrance } from '@/app/shell/entrance.tsx'
import { published } from '@/lib/api/published.ts'
import { SetupLinkNeeded } from '../setup/link-needed.tsx'

export default async function SignInPage(): Promise<ReactNode> {
  await connection()
  if (await published().needsSetup()) return <SetupLinkNeeded />
  return (
    <Entrance title="Sign in" lead="See which flow will be late, when and why.">
      <AccountForm path="sign-in/email" submit="Sign in">
        <Field name="email" label="Email">
          <Input type="email" autoComplete="username" autoFocus />
        </Field>
        <Field name="password" label="Password">
          <Input type="password" autoComplete="current-password" />
        </Field>
      </AccountForm>
    </Entrance>
  )
}
