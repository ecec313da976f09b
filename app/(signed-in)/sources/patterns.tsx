'use client'

import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Input } from '@/app/components/form.tsx'
import type { AddressPattern } from '@/lib/config/pattern.ts'

type List = 'include' | 'exclude'
type Names = readonly (keyof AddressPattern)[]

export const PATTERN_NAMES = { log: ['group', 'topic'], queue: ['vhost', 'queue'] } as const

const WORDS: Record<List, { title: string; ifEmpty: string }> = {
  include: { title: 'Include', ifEmpty: 'Everything is watched.' },
  exclude: { title: 'Exclude', ifEmpty: 'Nothing is left out.' },
}

export function PatternRows({
  list,
  names,
  stored,
}: {
  list: List
  names: Names
  stored: AddressPattern[]
}): ReactNode {
  const [rows, setRows] = useState(stored.map((pattern, key) => ({ key, pattern })))
  const { title, ifEmpty } = WORDS[list]
  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-2">
      <legend className="mb-1.5 font-medium">
        {title} {rows.length === 0 && <span className="ml-1 font-normal text-faint text-xs">{ifEmpty}</span>}
      </legend>
      {rows.map(({ key, pattern }) => (
        <div key={key} className="flex w-full gap-2">
          {names.map((name) => (
            <Input
              key={name}
              name={`${list}.${name}`}
              aria-label={`${title} ${name}`}
              placeholder={`Any ${name}`}
              defaultValue={pattern[name]}
              className="w-0 grow"
            />
          ))}
          <Button
            variant="ghost"
            icon={X}
            aria-label="Remove this pattern"
            onClick={() => setRows(rows.filter((row) => row.key !== key))}
          />
        </div>
      ))}
      <Button
        size="sm"
        icon={Plus}
        onClick={() => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, pattern: {} }])}
      >
        Add an {list} pattern
      </Button>
    </fieldset>
  )
}

/** A row left blank is dropped: as a pattern it would match, and so exclude, everything. */
export function readPatterns(data: FormData, list: List, names: Names): AddressPattern[] {
  const patterns: AddressPattern[] = []
  for (const name of names) {
    data.getAll(`${list}.${name}`).forEach((value, row) => {
      const glob = String(value).trim()
      if (glob) patterns[row] = { ...patterns[row], [name]: glob }
    })
  }
  return patterns.filter(Boolean)
}
