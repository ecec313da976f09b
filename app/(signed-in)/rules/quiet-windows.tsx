'use client'

import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Field, Input } from '@/app/components/form.tsx'
import { useZone } from '@/app/data/zone.tsx'
import type { QuietWindow } from '@/lib/config/rule.ts'

// Importing the schema's own list would bring its validator into the browser.
const WEEKDAYS: NonNullable<QuietWindow['days']> = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun']

export function QuietWindows({
  windows,
  onChange,
}: {
  windows: QuietWindow[]
  onChange(windows: QuietWindow[]): void
}): ReactNode {
  const timeZone = useZone().name
  return (
    <div className="flex flex-col items-start gap-3 pb-2">
      <p className="text-faint text-xs">Recurring times when nothing is sent, such as during a nightly batch.</p>
      {windows.map((window, index) => {
        const set = (change: Partial<QuietWindow>): void => onChange(windows.with(index, { ...window, ...change }))
        return (
          <fieldset
            key={index}
            aria-label={`Quiet window ${index + 1}`}
            className="flex w-full min-w-0 flex-col gap-3 rounded-lg border p-3"
          >
            <div className="flex items-center gap-0.5">
              <Days days={window.days} onChange={(days) => set({ days })} />
              <Button
                size="sm"
                variant="ghost"
                icon={X}
                aria-label="Remove this window"
                onClick={() => onChange(windows.toSpliced(index, 1))}
              />
            </div>
            <div className="grid grid-cols-[4.25rem_4.25rem_1fr] gap-2">
              <Field name={`quiet.${index}.from`} label="From">
                <Input value={window.from} onChange={({ target }) => set({ from: target.value })} />
              </Field>
              <Field name={`quiet.${index}.to`} label="Until">
                <Input value={window.to} onChange={({ target }) => set({ to: target.value })} />
              </Field>
              <Field name={`quiet.${index}.timeZone`} label="Time zone">
                <Input value={window.timeZone} onChange={({ target }) => set({ timeZone: target.value })} />
              </Field>
            </div>
          </fieldset>
        )
      })}
      <Button size="sm" icon={Plus} onClick={() => onChange([...windows, { from: '01:00', to: '03:00', timeZone }])}>
        Add a window
      </Button>
    </div>
  )
}

function Days({ days, onChange }: { days: QuietWindow['days']; onChange(days: QuietWindow['days']): void }): ReactNode {
  const chosen = days?.length ? days : WEEKDAYS
  function toggle(day: (typeof WEEKDAYS)[number]): void {
    const next = WEEKDAYS.filter((each) => chosen.includes(each) !== (each === day))
    if (next.length > 0) onChange(next.length === WEEKDAYS.length ? undefined : next)
  }
  return WEEKDAYS.map((day) => (
    <button
      key={day}
      type="button"
      aria-pressed={chosen.includes(day)}
      onClick={() => toggle(day)}
      className="h-7 w-0 grow rounded-sm border border-transparent text-faint text-xs capitalize line-through aria-pressed:border-accent/25 aria-pressed:bg-accent/8 aria-pressed:font-medium aria-pressed:text-accent aria-pressed:no-underline"
    >
      {day}
    </button>
  ))
}
