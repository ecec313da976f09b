'use client'

import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card, Fact, Facts } from '@/app/components/card.tsx'
import { Field, Form, Input } from '@/app/components/form.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { postAccount } from '@/app/data/account.ts'
import { useSummary } from '@/app/data/summary.ts'
import type { UserView } from '@/lib/services/users/view.ts'
import { GrantList } from '../people/grants.tsx'

export function Account({ user }: { user: UserView | null }): ReactNode {
  const { actor } = useSummary()
  return (
    <>
      <PageHeader title="Your account" />
      <Card className="max-w-2xl">
        <Facts>
          {user && <Fact label="Name">{user.name}</Fact>}
          <Fact label="Signed in as">{actor.name}</Fact>
          {user?.kind === 'oidc' && <Fact label="OIDC groups">{user.groups.join(', ')}</Fact>}
          <Fact label="Grants">
            <GrantList grants={actor.grants} />
          </Fact>
        </Facts>
      </Card>
      {user?.kind === 'local' && <Password email={user.email} />}
    </>
  )
}

function Password({ email }: { email: string }): ReactNode {
  const change = useMutation({ mutationFn: (data: FormData) => postAccount('password', Object.fromEntries(data)) })
  return (
    <Card title="Change your password" description="It signs you out everywhere else." className="max-w-2xl">
      {change.isSuccess ? (
        <Notice tone="good" role="status" title="Your password has been changed." />
      ) : (
        <Form error={change.error} onSubmit={(data) => change.mutate(data)} className="max-w-xs">
          {/* Tells a password manager which entry to update. */}
          <input hidden readOnly autoComplete="username" value={email} />
          <Field name="current" label="Present password">
            <Input type="password" autoComplete="current-password" />
          </Field>
          <Field name="password" label="New password" hint="At least 8 characters.">
            <Input type="password" autoComplete="new-password" />
          </Field>
          <ErrorBox error={change.error} />
          <Button type="submit" variant="primary" className="self-start" busy={change.isPending}>
            Change password
          </Button>
        </Form>
      )}
    </Card>
  )
}
