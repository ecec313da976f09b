'use client'

import { type ReactNode, useState } from 'react'
import { Checkbox } from '@/app/components/form.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { SEVERITIES, type Severity } from '@/lib/alerts/alert.ts'
import type { Route } from '@/lib/config/rule.ts'

const SENT: Record<Severity, string> = { critical: 'Pages', warning: 'Warnings' }

export function routeWords(route: Route | null, ifUnset: string): string {
  if (route === null || Array.isArray(route)) return route?.join(', ') || ifUnset
  const words = (severity: Severity): string => (route[severity]?.join(', ') ?? ifUnset.toLowerCase()) || 'nobody'
  return `Pages: ${words('critical')}. Warnings: ${words('warning')}`
}

interface RouteFieldsProps {
  /** Null leaves the choice to what `unset` names. */
  route: Route | null
  unset: string
  /** Who is told when channels are to be chosen and none is. */
  ifEmpty?: string
  channels: string[]
  onChange(route: Route | null): void
}

export function RouteFields({ route, unset, ifEmpty = unset, channels, onChange }: RouteFieldsProps): ReactNode {
  const mode = route === null ? 'unset' : Array.isArray(route) ? 'same' : 'split'
  // Looking at another choice must not cost the ticks.
  const [before, setBefore] = useState<Partial<Record<typeof mode, Route | null>>>({})
  const options = [
    { value: 'unset', label: unset },
    { value: 'same', label: 'Choose' },
    { value: 'split', label: 'By severity' },
  ] as const

  function choose(next: typeof mode): void {
    const ticked = Array.isArray(route) ? route : (route?.critical ?? [])
    const fresh = { unset: null, same: ticked, split: { critical: ticked, warning: ticked } }
    setBefore({ ...before, [mode]: route })
    if (next !== mode) onChange(before[next] ?? fresh[next])
  }

  return (
    <div className="flex flex-col gap-3">
      <div>
        <Segmented label="Where alerts go" value={mode} options={options} onChange={choose} />
      </div>
      {Array.isArray(route) && (
        <Ticks legend="Channels" channels={channels} ticked={route} ifEmpty={ifEmpty} onChange={onChange} />
      )}
      {route !== null && !Array.isArray(route) && (
        <div className="grid grid-cols-2 gap-3">
          {SEVERITIES.toReversed().map((severity) => (
            <Ticks
              key={severity}
              legend={SENT[severity]}
              channels={channels}
              ticked={route[severity] ?? []}
              ifEmpty={route[severity] ? 'Nobody' : unset}
              onChange={(ticked) => onChange({ ...route, [severity]: ticked })}
            />
          ))}
        </div>
      )}
    </div>
  )
}

interface TicksProps {
  legend: string
  channels: string[]
  ticked: string[]
  ifEmpty: string
  onChange(ticked: string[]): void
}

function Ticks({ legend, channels, ticked, ifEmpty, onChange }: TicksProps): ReactNode {
  return (
    <fieldset className="wrap-anywhere flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 text-faint text-xs">
        {legend}
        {ticked.length === 0 && `: ${ifEmpty.toLowerCase()}`}
      </legend>
      {channels.map((name) => (
        <Checkbox
          key={name}
          label={name}
          checked={ticked.includes(name)}
          onChange={({ target }) => onChange(target.checked ? [...ticked, name] : ticked.filter((one) => one !== name))}
        />
      ))}
    </fieldset>
  )
}
