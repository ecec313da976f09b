import type { SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { Field, Input } from '@/app/components/form.tsx'
import { Notice } from '@/app/components/notice.tsx'
import { AccountForm, Entrance } from '@/app/shell/entrance.tsx'
import type { Refusal } from '@/lib/access/claims.ts'
import { published } from '@/lib/api/published.ts'
import { SetupLinkNeeded } from '../setup/link-needed.tsx'
import { OidcButton } from './oidc-button.tsx'

// Only a code comes from the address, so a link cannot put words of its own on this page.
const FAILURES: Record<Refusal | 'provider', string> = {
  'no-group': 'You are in no group that has access to Lagwise. Ask an admin which one to join.',
  'no-email': 'Your provider did not give an email address for you.',
  'unverified-email': 'Your provider has not verified your email address. Verify it there, then try again.',
  'email-taken':
    'Another account here has your email address. Sign in with its password, or ask an admin to remove it.',
  provider: "The provider could not be used. The cause is in Lagwise's log.",
}

const UNFINISHED = "The sign-in was not completed. Try again; if it keeps failing, the cause is in Lagwise's log."

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  const { error } = await searchParams
  if (await published().needsSetup()) return <SetupLinkNeeded />
  const oidc = await published().oidc()
  return (
    <Entrance title="Sign in" lead="See which flow will be late, when and why.">
      {oidc && (
        <div className="mb-4 flex flex-col gap-4">
          {error && (
            <Notice tone="critical" role="alert">
              {Object.entries(FAILURES).find(([code]) => code === error)?.[1] ?? UNFINISHED}
            </Notice>
          )}
          <OidcButton {...oidc} />
          <p className="flex items-center gap-3 text-faint text-xs before:grow before:border-t after:grow after:border-t">
            or with a local account
          </p>
        </div>
      )}
      <AccountForm path="sign-in/email" submit="Sign in" secondary={oidc !== null}>
        <Field name="email" label="Email">
          <Input type="email" autoComplete="username" autoFocus={!oidc} />
        </Field>
        <Field name="password" label="Password">
          <Input type="password" autoComplete="current-password" />
        </Field>
      </AccountForm>
    </Entrance>
  )
}
