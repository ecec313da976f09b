'use client'

import { ListPlus, Plus, Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button } from '@/app/components/button.tsx'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { Field, Form, Input, Select, textOf } from '@/app/components/form.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { useBrokers } from '@/app/data/brokers.ts'
import { useRoute } from '@/app/data/live.ts'
import { useMay, useSummary } from '@/app/data/summary.ts'

/** Where people have overruled what Lagwise takes for a DLQ. */
export function Marks(): ReactNode {
  const { data, error } = useRoute('GET /dlq-marks', { limit: 1000 }, { everyMs: false })
  const undo = useAction('DELETE /dlq-marks/{id}')
  const operator = useMay('operator')
  return (
    <div className="min-h-14">
      <div className="p-3 empty:hidden">
        <ErrorBox error={error ?? undo.error} />
      </div>
      {data?.total === 0 && (
        <Empty icon={ListPlus} title="Nothing has been added or dismissed">
          An admin can add a DLQ that Lagwise has missed. One that it has mistaken is dismissed from its own page.
        </Empty>
      )}
      <ul aria-label="Added and dismissed" className="divide-y">
        {data?.items.map(({ id, name, source, vhost, isDlq }) => (
          <li key={id} className="flex h-14.5 items-center gap-3 px-4">
            <div className="min-w-0 grow">
              <p className="truncate font-medium">{name}</p>
              <p className="truncate text-faint text-xs leading-5">{[source, vhost].filter(Boolean).join(' · ')}</p>
            </div>
            <Badge tone={isDlq ? 'info' : 'neutral'}>{isDlq ? 'Added' : 'Dismissed'}</Badge>
            {operator && (
              <Button size="sm" icon={Undo2} disabled={undo.isPending} onClick={() => undo.mutate({ id })}>
                Undo
              </Button>
            )}
          </li>
        ))}
      </ul>
    </div>
  )
}

export function AddDlq(): ReactNode {
  const { sources } = useSummary()
  const brokers = useBrokers()
  const [open, setOpen] = useState(false)
  const [chosen, choose] = useState('')
  const add = useAction('POST /dlq-marks', () => setOpen(false))
  const source = sources.find(({ name }) => name === chosen) ?? sources[0]
  if (!useMay('admin') || !source) return null
  const isQueue = brokers[source.kind].shape === 'queue'
  return (
    <>
      <Button icon={Plus} onClick={() => setOpen(true)}>
        Add a DLQ
      </Button>
      <Dialog
        open={open}
        onClose={() => setOpen(false)}
        title="Add a DLQ"
        description="For one that Lagwise has not found. Operators will be able to read, re-drive and discard its messages."
      >
        <Form
          error={add.error}
          onSubmit={(data) =>
            add.mutate({
              source: source.name,
              name: String(data.get('name')),
              vhost: textOf(data, 'vhost'),
              isDlq: true,
            })
          }
        >
          <Field name="source" label="Source">
            <Select value={source.name} onChange={(event) => choose(event.target.value)}>
              {sources.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
          {isQueue && (
            <Field name="vhost" label="Vhost">
              <Input placeholder="/" />
            </Field>
          )}
          <Field name="name" label={isQueue ? 'Queue' : 'Topic'}>
            <Input />
          </Field>
          <FormFooter action={add} onCancel={() => setOpen(false)}>
            Add
          </FormFooter>
        </Form>
      </Dialog>
    </>
  )
}
