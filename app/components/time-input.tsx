'use client'

import type { ComponentProps, ReactNode } from 'react'
import { useZone } from '@/app/data/zone.tsx'
import { Input } from './form.tsx'

type TimeInputProps = Omit<ComponentProps<'input'>, 'value' | 'onChange'> & {
  value: Date | null
  onChange(value: Date | null): void
}

/** A date and time, typed in the zone that the page shows. */
export function TimeInput({ value, onChange, ...rest }: TimeInputProps): ReactNode {
  const { name } = useZone()
  // Swedish writes a time as this control wants it, but for the T.
  const text = value?.toLocaleString('sv', { timeZone: name }).replace(' ', 'T').slice(0, 16)
  return (
    <Input
      type="datetime-local"
      min="2000-01-01T00:00"
      max="9999-12-31T23:59"
      defaultValue={text}
      key={name}
      onChange={({ target }) =>
        onChange(target.value && target.validity.valid ? new Date(target.value + (name === 'UTC' ? 'Z' : '')) : null)
      }
      {...rest}
    />
  )
}
