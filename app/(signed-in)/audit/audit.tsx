'use client'

import { SearchX } from 'lucide-react'
import Link from 'next/link'
import { useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { Field, Select } from '@/app/components/form.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { TimeInput } from '@/app/components/time-input.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import type { RouteOutput } from '@/lib/api/published.ts'
import type { AuditView } from '@/lib/services/audit/list.ts'
import { auditInput, auditQuery, PAGE_SIZE } from './query.ts'

const HEAD = (
  <>
    <Th from="lg" className="w-52">
      When
    </Th>
    <Th from="lg" className="w-1/4">
      Who
    </Th>
    <Th from="lg" className="w-48">
      Action
    </Th>
    <Th>What</Th>
  </>
)

export function Audit({
  seed,
  choices,
}: {
  seed: Seed<'GET /audit'>
  choices: RouteOutput<'GET /audit-choices'>
}): ReactNode {
  const [query, setQuery] = useQueryStates(auditQuery, { history: 'push' })
  const input = auditInput(query)
  const { data, error, outdated } = useLive(seed, input)
  const { rows, holdProps } = useSteadyRows(data.items, ({ id }) => id, JSON.stringify([input, outdated]))
  const filter = (change: Partial<typeof query>): void => void setQuery({ ...change, page: null })
  const withNouns = choices.actions.flatMap((action) => [action.replace(/\..*/, ''), action])
  return (
    <>
      <PageHeader title="Audit log" description="Who looked at payloads or changed anything, newest first." />
      <ErrorBox error={error} />
      <Card flush>
        <div className="grid gap-3 border-b p-3 sm:grid-cols-2 lg:grid-cols-4">
          <Field name="actor" label="Who">
            <Choice any="Anyone" value={query.actor} options={choices.actors} onChange={(actor) => filter({ actor })} />
          </Field>
          <Field name="action" label="Action">
            <Choice
              any="Any action"
              value={query.action}
              options={withNouns}
              labelOf={(action) => (action.includes('.') ? action : `${action} (all)`)}
              onChange={(action) => filter({ action })}
            />
          </Field>
          <Field name="from" label="From">
            <TimeInput value={query.from} onChange={(from) => filter({ from })} />
          </Field>
          <Field name="to" label="To">
            <TimeInput value={query.to} onChange={(to) => filter({ to })} />
          </Field>
        </div>
        {rows.length === 0 ? (
          <Empty icon={SearchX} title="No entries">
            Nothing that matches has been done.
          </Empty>
        ) : (
          <Table label="Audit log" head={HEAD} {...holdProps}>
            {rows.map((entry) => (
              <Entry key={entry.id} entry={entry} />
            ))}
          </Table>
        )}
        <Pager page={query.page} size={PAGE_SIZE} total={data.total} onPage={(page) => setQuery({ page })} />
      </Card>
    </>
  )
}

interface ChoiceProps {
  any: string
  value: string | null
  options: string[]
  labelOf?(option: string): string
  onChange(value: string | null): void
}

function Choice({ any, value, options, labelOf = String, onChange }: ChoiceProps): ReactNode {
  return (
    <Select value={value ?? ''} onChange={({ target }) => onChange(target.value || null)}>
      <option value="">{any}</option>
      {[...new Set(value ? [...options, value] : options)].map((option) => (
        <option key={option} value={option}>
          {labelOf(option)}
        </option>
      ))}
    </Select>
  )
}

const LINKS = { jobId: '/jobs/', dlqId: '/dlqs/', flowId: '/flows/' }

function Entry({ entry: { at, actor, action, subject, detail } }: { entry: AuditView }): ReactNode {
  const link = Object.entries(LINKS).find(([key]) => detail[key])
  const facts = Object.entries(detail)
    .filter(([key, value]) => !/Ids?$/.test(key) && value !== null && value !== false && String(value) !== '')
    .map(([key, value]) => `${key.replace(/[A-Z]/g, ' $&').toLowerCase()}: ${[value].flat().join('; ')}`)
  return (
    <Tr className="align-baseline">
      <Td from="lg" className="text-muted">
        <AbsoluteTime at={at} />
      </Td>
      <Td from="lg" className="wrap-anywhere">
        {actor}
      </Td>
      <Td from="lg" className="font-mono text-xs">
        {action}
      </Td>
      <Td className="wrap-anywhere max-lg:pl-4">
        <p className="text-faint text-xs leading-5 lg:hidden">
          <AbsoluteTime at={at} /> · {actor}
        </p>
        <span className="mr-2 font-mono text-xs lg:hidden">{action}</span>
        {link ? (
          <Link href={link[1] + detail[link[0]]} prefetch={false} className="link">
            {subject}
          </Link>
        ) : (
          subject
        )}
        {facts.length > 0 && <p className="text-faint text-xs leading-5">{facts.join(' · ')}</p>}
      </Td>
    </Tr>
  )
}
