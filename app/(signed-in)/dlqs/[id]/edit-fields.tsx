'use client'

import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Field, Input, Select, Textarea } from '@/app/components/form.tsx'
import type { RouteInput } from '@/lib/api/published.ts'
import type { MessageDetailView } from '@/lib/services/dlqs/view.ts'

interface HeaderChange {
  name: string
  /** Null removes the header. */
  value: string | null
}

export interface Edits {
  body: string
  headers: HeaderChange[]
}

/** A body that was not touched is left out, and so keeps its own bytes and not the layout that it is shown in. */
export function editOf(message: MessageDetailView, edits: Edits): RouteInput<'POST /dlqs/{id}/redrives'>['edit'] {
  const named = edits.headers.filter(({ name }) => name.trim())
  const body = edits.body === message.body.text ? undefined : edits.body
  if (body === undefined && named.length === 0) return undefined
  return { body, headers: Object.fromEntries(named.map(({ name, value }) => [name.trim(), value])) }
}

interface EditFieldsProps {
  message: MessageDetailView
  edits: Edits
  onChange(edits: Edits): void
}

export function EditFields({ message, edits, onChange }: EditFieldsProps): ReactNode {
  const { headers } = edits
  const setHeaders = (headers: HeaderChange[]): void => onChange({ ...edits, headers })
  const whole = message.body.format !== 'hex' && !message.body.truncated
  return (
    <>
      <Field
        name="edit.body"
        label="Body"
        hint={
          whole
            ? 'If you change it, it is sent exactly as it stands here. The job keeps the original.'
            : 'It is binary, or too long to show whole, so only its headers can be changed.'
        }
      >
        <Textarea
          rows={14}
          disabled={!whole}
          className="font-mono text-xs leading-5"
          value={edits.body}
          onChange={(event) => onChange({ ...edits, body: event.target.value })}
        />
      </Field>
      <datalist id="header-names">
        {[...new Set(message.headers.map(({ name }) => name))].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {headers.map(({ name, value }, index) => {
        const set = (change: Partial<HeaderChange>): void => setHeaders(headers.with(index, { name, value, ...change }))
        return (
          <div key={index} className="flex gap-2">
            <Select
              aria-label="Change to the header"
              value={value === null ? 'Remove' : 'Set'}
              onChange={({ target }) => set({ value: target.value === 'Remove' ? null : '' })}
            >
              <option>Set</option>
              <option>Remove</option>
            </Select>
            <Input
              aria-label="Header name"
              placeholder="Name"
              list="header-names"
              className="w-0 grow"
              value={name}
              onChange={({ target }) => set({ name: target.value })}
            />
            {value !== null && (
              <Input
                aria-label="Header value"
                placeholder="Value"
                className="w-0 grow"
                value={value}
                onChange={({ target }) => set({ value: target.value })}
              />
            )}
            <Button
              variant="ghost"
              icon={X}
              aria-label="Drop this change"
              onClick={() => setHeaders(headers.toSpliced(index, 1))}
            />
          </div>
        )
      })}
      <div>
        <Button size="sm" icon={Plus} onClick={() => setHeaders([...headers, { name: '', value: '' }])}>
          Change a header
        </Button>
      </div>
    </>
  )
}
