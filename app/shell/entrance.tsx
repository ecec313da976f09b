'use client'

import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Form } from '@/app/components/form.tsx'
import { Logo } from '@/app/components/logo.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { TabTitle } from '@/app/components/page-header.tsx'
import { type AccountPath, postAccount } from '@/app/data/account.ts'
import { Favicon } from './favicon.tsx'

/** The frame of the pages seen before signing in. */
export function Entrance({ title, lead, children }: { title: string; lead: string; children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-100 flex-col justify-center gap-6 px-4 pt-8 pb-[14vh]">
      <TabTitle title={title} />
      <Favicon icon="calm" />
      <Logo />
      <div>
        <h1 className="font-semibold text-2xl tracking-tight">{title}</h1>
        <p className="mt-1 text-base text-muted">{lead}</p>
      </div>
      <div className="rounded-xl border bg-surface p-5 shadow-xs">{children}</div>
    </main>
  )
}

export interface AccountFormProps {
  path: AccountPath
  submit: string
  /** Beside another way in, which is the usual one. */
  secondary?: boolean
  children: ReactNode
}

export function AccountForm({ path, submit, secondary, children }: AccountFormProps): ReactNode {
  const action = useMutation({
    mutationFn: (data: FormData) => postAccount(path, Object.fromEntries(data)),
    // The sign-in page stands in for whatever address was asked for, so reloading leads there.
    onSuccess: () =>
      ['/sign-in', '/setup', '/join'].includes(location.pathname) ? location.replace('/') : location.reload(),
  })
  return (
    <Form error={action.error} onSubmit={(data) => action.mutate(data)}>
      {children}
      <ErrorBox error={action.error} />
      <Button type="submit" variant={secondary ? 'secondary' : 'primary'} busy={action.isPending || action.isSuccess}>
        {submit}
      </Button>
    </Form>
  )
}
