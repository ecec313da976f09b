'use client'

import type { ReactNode } from 'react'
import { useSummary } from '@/app/data/summary.ts'
import { Select } from './form.tsx'

/** Narrows a list to one source. It is left out when there is only one. */
export function SourceSelect({
  value,
  onChange,
}: {
  value: string | null
  onChange(source: string | null): void
}): ReactNode {
  const names = new Set([...useSummary().sources.map(({ name }) => name), ...(value ? [value] : [])])
  if (names.size < 2) return null
  return (
    <Select
      aria-label="Source"
      className="max-w-36 shrink-0"
      value={value ?? ''}
      onChange={({ target }) => onChange(target.value || null)}
    >
      <option value="">All sources</option>
      {[...names].map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </Select>
  )
}
