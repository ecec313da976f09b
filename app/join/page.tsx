import type { SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { Field, Input } from '@/app/components/form.tsx'
import { AccountForm, Entrance } from '@/app/shell/entrance.tsx'
import { published } from '@/lib/api/published.ts'

export default async function JoinPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const token = String((await searchParams).token)
  const person = await published().invited(token)
  if (!person) {
    return (
      <Entrance title="This link no longer works" lead="A link sets a password once, within a day.">
        <p className="mb-4 text-muted">If you have set yours, sign in. If not, ask an admin for a new link.</p>
        <ButtonLink href="/sign-in">Sign in</ButtonLink>
      </Entrance>
    )
  }
  return (
    <Entrance title="Choose a password" lead="You will sign in to Lagwise with it from now on.">
      <AccountForm path="join" submit="Save and sign in">
        <input type="hidden" name="token" value={token} />
        <Field name="email" label="Email">
          <Input type="email" autoComplete="username" value={person.email} readOnly />
        </Field>
        <Field name="name" label="Name">
          <Input autoComplete="name" defaultValue={person.name} autoFocus />
        </Field>
        <Field name="password" label="Password" hint="At least 8 characters.">
          <Input type="password" autoComplete="new-password" />
        </Field>
      </AccountForm>
    </Entrance>
  )
}
