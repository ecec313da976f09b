import type { ReactNode } from 'react'
import { Checkbox } from '@/app/components/form.tsx'

export function RotationConsent({ given, onChange }: { given: boolean; onChange(given: boolean): void }): ReactNode {
  return (
    <Checkbox
      label="Allow rotation"
      hint="Each message that stays in the DLQ is republished to its tail, and removed from its head only once the broker has confirmed the copy."
      checked={given}
      onChange={(event) => onChange(event.target.checked)}
    />
  )
}
