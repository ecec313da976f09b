'use client'

import type { ReactNode } from 'react'
import { ConfirmDialog, Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Field, Form, Input } from '@/app/components/form.tsx'
import { useAction } from '@/app/data/action.ts'
import type { LinkView, UserView } from '@/lib/services/users/view.ts'
import { GrantFields, readGrants } from './grants.tsx'
import { ShownOnce } from './shown-once.tsx'

interface Props {
  user: UserView
  onClose(): void
}

function LinkToSend({ email, link, onClose }: LinkView & Pick<Props, 'onClose'>): ReactNode {
  return (
    <Dialog open onClose={onClose} title="Send this link" width="lg">
      <ShownOnce secret={link} onDone={onClose}>
        It lets {email} choose a password, once, within a day. Lagwise does not send it for you.
      </ShownOnce>
    </Dialog>
  )
}

export function InviteDialog({ onClose }: Pick<Props, 'onClose'>): ReactNode {
  const invite = useAction('POST /users')
  if (invite.data) return <LinkToSend {...invite.data} onClose={onClose} />
  return (
    <Dialog open onClose={onClose} title="Invite someone" width="lg">
      <Form
        error={invite.error}
        onSubmit={(data) => invite.mutate({ email: String(data.get('email')), grants: readGrants(data) })}
      >
        <Field name="email" label="Email">
          <Input type="email" />
        </Field>
        <GrantFields initial={[{ role: 'viewer' }]} />
        <FormFooter action={invite} onCancel={onClose}>
          Get their link
        </FormFooter>
      </Form>
    </Dialog>
  )
}

export function GrantsDialog({ user, onClose }: Props): ReactNode {
  const save = useAction('PUT /users/{id}', onClose)
  return (
    <Dialog
      open
      onClose={onClose}
      title={`Grants of ${user.email}`}
      description="They hold at once, and limit this person's tokens too."
      width="lg"
    >
      <Form error={save.error} onSubmit={(data) => save.mutate({ id: user.id, grants: readGrants(data) })}>
        <GrantFields initial={user.grants} />
        <FormFooter action={save} onCancel={onClose}>
          Save
        </FormFooter>
      </Form>
    </Dialog>
  )
}

export function LinkDialog({ user, onClose }: Props): ReactNode {
  const renew = useAction('POST /users/{id}/links')
  if (renew.data) return <LinkToSend {...renew.data} onClose={onClose} />
  return (
    <ConfirmDialog
      open
      onClose={onClose}
      title={`A new link for ${user.email}?`}
      description="Whoever opens it can set this account's password. Any earlier link stops working."
      confirm="Get the link"
      action={renew}
      onConfirm={() => renew.mutate({ id: user.id })}
    />
  )
}

export function RemoveDialog({ user, onClose }: Props): ReactNode {
  const remove = useAction('DELETE /users/{id}', onClose)
  const comesBack =
    user.kind === 'oidc' ? ' They can sign in again for as long as they are in a group that has grants.' : ''
  return (
    <ConfirmDialog
      open
      danger
      onClose={onClose}
      title={`Remove ${user.email}?`}
      description={`They are signed out, and their API tokens stop working.${comesBack}`}
      confirm="Remove"
      action={remove}
      onConfirm={() => remove.mutate({ id: user.id })}
    />
  )
}
