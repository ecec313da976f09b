'use client'

import { ListFilter } from 'lucide-react'
import type { SetValues } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Checkbox, Field, Input, SearchInput } from '@/app/components/form.tsx'
import { TimeInput } from '@/app/components/time-input.tsx'
import { useZone } from '@/app/data/zone.tsx'
import { type InboxQuery, type inboxQuery, searchOf } from './query.ts'

const TEXT_FILTERS = [
  { name: 'key', label: 'Key', placeholder: 'The whole key' },
  { name: 'header', label: 'Header', placeholder: 'name, or name=text' },
  { name: 'field', label: 'JSON field', placeholder: 'customer.id=42' },
] as const

export function SearchBar({
  query,
  setQuery,
}: {
  query: InboxQuery
  setQuery: SetValues<typeof inboxQuery>
}): ReactNode {
  const set = (change: Partial<InboxQuery>): unknown => setQuery({ ...change, after: null }, { history: 'replace' })
  const inUse = Object.keys(searchOf({ ...query, q: '' })).length + Number(query.closed)
  const [open, setOpen] = useState(inUse > 0)
  const zone = useZone().name
  return (
    <div className="flex flex-col gap-3 border-b p-3">
      <div className="flex gap-2">
        <SearchInput
          label="Search dead letters"
          className="grow"
          value={query.q}
          onChange={(event) => set({ q: event.target.value })}
        />
        <Button icon={ListFilter} aria-expanded={open} onClick={() => setOpen(!open)}>
          Filters{inUse > 0 && ` (${inUse})`}
        </Button>
      </div>
      {open && (
        <div className="grid items-end gap-3 px-1 pb-1 @md:grid-cols-2 @3xl:grid-cols-3">
          {TEXT_FILTERS.map(({ name, label, placeholder }) => (
            <Field key={name} name={name} label={label}>
              <Input
                placeholder={placeholder}
                value={query[name]}
                onChange={(event) => set({ [name]: event.target.value })}
              />
            </Field>
          ))}
          <Field name="from" label={`Failed from (${zone})`}>
            <TimeInput value={query.from} onChange={(from) => set({ from })} />
          </Field>
          <Field name="to" label={`Failed before (${zone})`}>
            <TimeInput value={query.to} onChange={(to) => set({ to })} />
          </Field>
          <div className="py-1.5">
            <Checkbox
              label="Include those already dealt with"
              checked={query.closed}
              onChange={(event) => set({ closed: event.target.checked })}
            />
          </div>
        </div>
      )}
    </div>
  )
}
