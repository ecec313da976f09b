'use client'

import { type SetValues, useQueryStates } from 'nuqs'
import { type ReactNode, useMemo, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Input } from '@/app/components/form.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { planFlow, type WhatIf } from '@/lib/lag/capacity.ts'
import type { Reading } from '@/lib/lag/reading.ts'
import { Advice } from './advice.tsx'
import { whatIfNumber, whatIfQuery } from './query.ts'

const FACTORS = [1, 2, 3, 5, 20]

export interface WhatIfState {
  /** Null while nothing has been changed. */
  given: WhatIf | null
  set: SetValues<typeof whatIfQuery>
}

export function useWhatIf(): WhatIfState {
  const [{ consumers, arrivals, processingMs }, set] = useQueryStates(whatIfQuery)
  const given = useMemo((): WhatIf | null => {
    if (!consumers && !arrivals && !processingMs) return null
    return {
      consumers: consumers === null ? undefined : Math.ceil(consumers),
      arrivalsFactor: arrivals ?? undefined,
      processingMs: processingMs ?? undefined,
    }
  }, [consumers, arrivals, processingMs])
  return { given, set }
}

export function WhatIfPanel({ reading, whatIf: { given, set } }: { reading: Reading; whatIf: WhatIfState }): ReactNode {
  const present = planFlow(reading)
  const plan = planFlow(reading, given ?? {})
  const measuredMs = present.state === 'known' ? Number(present.processingMs.toPrecision(3)) : null
  const onlyABound = present.state === 'known' && present.atMost
  const stuck = reading.diagnosis.code === 'stalled-partition'
  return (
    <Card
      id="what-if"
      title={
        <span className="flex h-8 items-center justify-between">
          What if
          {given && (
            <Button variant="ghost" size="sm" onClick={() => set(null)}>
              Reset
            </Button>
          )}
        </span>
      }
    >
      <div className="grid gap-x-8 gap-y-4 md:max-xl:grid-cols-2">
        <div className="flex flex-col gap-2.5">
          <Amount
            label="Consumers"
            value={given?.consumers}
            present={reading.consumers}
            onChange={(consumers) => set({ consumers })}
          />
          <Amount
            label="Time per message, ms"
            step="any"
            value={given?.processingMs}
            present={onlyABound ? null : measuredMs}
            placeholder={onlyABound ? `≤ ${measuredMs}` : undefined}
            onChange={(processingMs) => set({ processingMs })}
          />
          <div className="flex flex-wrap items-center justify-between gap-1">
            <span className="text-muted">Arrivals</span>
            <Segmented
              label="Arrivals"
              value={given?.arrivalsFactor ?? 1}
              options={FACTORS.map((value) => ({ value, label: `×${value}` }))}
              onChange={(factor) => set({ arrivals: factor === 1 ? null : factor })}
            />
          </div>
        </div>
        {stuck && !given ? (
          <p className="border-t pt-3 text-muted">
            More consumers will not move what is stalled. Change a figure above to plan for when it moves again.
          </p>
        ) : (
          <Advice reading={reading} whatIf={given} plan={plan} onTry={set} />
        )}
      </div>
    </Card>
  )
}

interface AmountProps {
  label: string
  step?: string
  placeholder?: string
  value: number | undefined
  /** What the flow has now. It shows, and stays live, until something else is typed. */
  present: number | null
  onChange(value: number | null): void
}

function Amount({ label, step, placeholder = 'unknown', value, present, onChange }: AmountProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null)
  const shown = String(value ?? present ?? '')
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input renders the control
    <label className="flex items-center justify-between gap-3">
      <span className="text-muted">{label}</span>
      <Input
        type="number"
        min={step ? 0 : 1}
        step={step}
        placeholder={placeholder}
        className={`w-26 tabular-nums ${value === undefined ? '' : 'border-(--series-3)! font-semibold'}`}
        value={draft ?? shown}
        onFocus={() => setDraft(shown)}
        onBlur={() => setDraft(null)}
        onChange={({ target }) => {
          setDraft(target.value)
          onChange(whatIfNumber(target.value))
        }}
      />
    </label>
  )
}
