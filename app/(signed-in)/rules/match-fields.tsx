'use client'

import type { ReactNode } from 'react'
import { Field, Input } from '@/app/components/form.tsx'
import { useBrokers } from '@/app/data/brokers.ts'
import { useSummary } from '@/app/data/summary.ts'
import type { FlowPattern } from '@/lib/config/pattern.ts'

const NAMES = [
  { name: 'group', label: 'Consumer group', shape: 'log' },
  { name: 'topic', label: 'Topic', shape: 'log' },
  { name: 'vhost', label: 'Vhost', shape: 'queue' },
  { name: 'queue', label: 'Queue', shape: 'queue' },
] as const

/** What a rule or a silence matches. Only the names that flows of the chosen source can have are offered. */
export function MatchFields({
  match,
  onChange,
}: {
  match: FlowPattern
  onChange(match: FlowPattern): void
}): ReactNode {
  const { sources } = useSummary()
  const brokers = useBrokers()
  const chosen = sources.filter(({ name }) => name === match.source)
  const shapes = (chosen.length > 0 ? chosen : sources).map(({ kind }) => brokers[kind].shape)
  const offered = NAMES.filter(({ name, shape }) => match[name] || shapes.length === 0 || shapes.includes(shape))
  const input = (name: keyof FlowPattern, list?: string): ReactNode => (
    <Input
      list={list}
      placeholder="Any"
      value={match[name] ?? ''}
      onChange={(event) => onChange({ ...match, [name]: event.target.value })}
    />
  )
  return (
    <div className="grid grid-cols-2 gap-3">
      <Field name="match.source" label="Source" className="col-span-2">
        {input('source', 'source-names')}
        <datalist id="source-names">
          {sources.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Field>
      {offered.map(({ name, label }) => (
        <Field key={name} name={`match.${name}`} label={label}>
          {input(name)}
        </Field>
      ))}
    </div>
  )
}

export function MatchWords({ match }: { match: Record<string, string | undefined> }): ReactNode {
  const given = Object.entries(match).filter(([, glob]) => glob)
  if (given.length === 0) return 'Every flow'
  return given.map(([name, glob]) => (
    <span key={name} className="mr-2">
      <span className="text-faint">{name}</span>&nbsp;<span className="font-mono text-ink text-xs">{glob}</span>{' '}
    </span>
  ))
}
