'use client'

import type { ReactNode } from 'react'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Field, Form, Input, Select } from '@/app/components/form.tsx'
import { useAction } from '@/app/data/action.ts'
import { useSummary } from '@/app/data/summary.ts'
import { commonGrants } from '@/lib/access/grants.ts'
import type { Grant } from '@/lib/config/access.ts'
import { GrantFields, readGrants } from '../people/grants.tsx'
import { ShownOnce } from '../people/shown-once.tsx'

const LIFETIMES = { 1: '1 day', 7: '7 days', 30: '30 days', 90: '90 days', 365: '1 year', 730: '2 years' }
const VIEW_ALL: Grant = { role: 'viewer' }

export function TokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const { grants } = useSummary().actor
  const make = useAction('POST /tokens')
  const submit = (data: FormData): void =>
    make.mutate({
      name: String(data.get('name')),
      expiresInDays: Number(data.get('expiresInDays')),
      grants: readGrants(data),
    })
  return (
    <Dialog open onClose={onClose} title={make.data ? 'Your new token' : 'New API token'} width="lg">
      {make.data ? (
        <ShownOnce secret={make.data.token} onDone={onClose}>
          Send it as <code className="font-mono text-ink">Authorization: Bearer TOKEN</code>.
        </ShownOnce>
      ) : (
        <Form error={make.error} onSubmit={submit}>
          <div className="grid gap-4 sm:grid-cols-[1fr_10rem]">
            <Field name="name" label="Name" hint="The audit log shows it.">
              <Input placeholder="prometheus" />
            </Field>
            <Field name="expiresInDays" label="Expires in">
              <Select defaultValue={90}>
                {Object.entries(LIFETIMES).map(([days, label]) => (
                  <option key={days} value={days}>
                    {label}
                  </option>
                ))}
              </Select>
            </Field>
          </div>
          <GrantFields initial={commonGrants([VIEW_ALL], grants)} />
          <FormFooter action={make} onCancel={onClose}>
            Make the token
          </FormFooter>
        </Form>
      )}
    </Dialog>
  )
}
