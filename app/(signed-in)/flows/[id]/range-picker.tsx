'use client'

import { CalendarClock, Link, ZoomOut } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { CopyButton } from '@/app/components/copy-button.tsx'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Field, Form, Input } from '@/app/components/form.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { Tooltip } from '@/app/components/tooltip.tsx'
import { useAction } from '@/app/data/action.ts'
import { RANGE_PRESETS, type Range } from './query.ts'

export interface RangePickerProps {
  flowId: string
  range: Range
  fromMs: number
  toMs: number
  onRange(range: Range): void
}

export function fixedRange(fromMs: number, toMs: number): Range {
  return { from: String(Math.floor(fromMs)), to: String(Math.ceil(toMs)) }
}

export function RangePicker({ flowId, range, fromMs, toMs, onRange }: RangePickerProps): ReactNode {
  const [typing, setTyping] = useState(false)

  function zoomOut(): void {
    const spanMs = toMs - fromMs
    const reachesNow = toMs + spanMs / 2 >= Date.now()
    const live = { from: `now-${Math.ceil((2 * spanMs) / 60_000)}m`, to: 'now' }
    onRange(reachesNow ? live : fixedRange(fromMs - spanMs / 2, toMs + spanMs / 2))
  }

  function frozenLink(): string {
    const url = new URL(location.href)
    for (const [name, value] of Object.entries(fixedRange(fromMs, toMs))) url.searchParams.set(name, value)
    return url.href
  }

  return (
    <>
      <Segmented
        label="Time range"
        value={range.to === 'now' ? range.from : null}
        options={RANGE_PRESETS.map((label) => ({ value: `now-${label}`, label }))}
        onChange={(from) => onRange({ from, to: 'now' })}
      />
      <div className="flex">
        <Tooltip tip="Type a range">
          <Button variant="ghost" icon={CalendarClock} aria-label="Type a range" onClick={() => setTyping(true)} />
        </Tooltip>
        <Tooltip tip="Zoom out">
          <Button variant="ghost" icon={ZoomOut} aria-label="Zoom out" onClick={zoomOut} />
        </Tooltip>
        <CopyButton
          variant="ghost"
          icon={Link}
          title="Copy a link to these very moments"
          aria-label="Copy link"
          text={frozenLink}
        />
      </div>
      <Dialog
        open={typing}
        onClose={() => setTyping(false)}
        title="Time range"
        description="Such as now-90m, 2027-01-31T03:00:00Z or epoch milliseconds."
      >
        <TypedRange
          flowId={flowId}
          range={range}
          onCancel={() => setTyping(false)}
          onRange={(typed) => {
            setTyping(false)
            onRange(typed)
          }}
        />
      </Dialog>
    </>
  )
}

function TypedRange({
  flowId,
  range,
  onRange,
  onCancel,
}: Pick<RangePickerProps, 'flowId' | 'range' | 'onRange'> & { onCancel(): void }): ReactNode {
  const check = useAction('GET /flows/{id}/history')
  const readable = (moment: string): string =>
    /^\d{13}$/.test(moment) ? new Date(Number(moment)).toISOString() : moment

  function submit(data: FormData): void {
    const typed = { from: String(data.get('from')).trim(), to: String(data.get('to')).trim() }
    check.mutate({ id: flowId, ...typed, points: 10 }, { onSuccess: () => onRange(typed) })
  }

  return (
    <Form error={check.error} onSubmit={submit}>
      <Field name="from" label="From">
        <Input defaultValue={readable(range.from)} />
      </Field>
      <Field name="to" label="To">
        <Input defaultValue={readable(range.to)} />
      </Field>
      <FormFooter action={check} onCancel={onCancel}>
        Show
      </FormFooter>
    </Form>
  )
}
