import { clsx } from 'clsx'
import type { ReactNode } from 'react'

export interface SegmentedProps<Value> {
  label: string
  value: Value | null
  options: readonly { value: Value; label: ReactNode }[]
  onChange(value: Value): void
}

/** One choice among a few, all in view: tabs, presets, filters. */
export function Segmented<Value extends string | number>({
  label,
  value,
  options,
  onChange,
}: SegmentedProps<Value>): ReactNode {
  return (
    <fieldset aria-label={label} className="inline-flex min-w-0 flex-wrap gap-0.5 rounded-md border bg-sunken p-0.5">
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className={clsx(
            'flex h-6.5 items-center gap-1.5 whitespace-nowrap rounded-sm px-2.5 font-medium tabular-nums pointer-coarse:h-8',
            option.value === value
              ? 'bg-surface text-ink shadow-xs dark:bg-line-strong/70'
              : 'text-muted hover:text-ink',
          )}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  )
}
