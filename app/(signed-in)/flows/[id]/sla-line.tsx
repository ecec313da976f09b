import type { ReactNode } from 'react'
import { ReferenceLine } from 'recharts'
import { formatSeconds } from '@/lib/lag/words.ts'

export function SlaLine({ seconds }: { seconds: number }): ReactNode {
  return (
    <ReferenceLine
      y={seconds}
      stroke="var(--critical)"
      label={{
        value: `SLA ${formatSeconds(seconds)}`,
        position: 'insideBottomLeft',
        fill: 'var(--critical)',
        fontSize: 11,
        fontWeight: 600,
        // A halo, for where the line of waiting runs through it.
        stroke: 'var(--surface)',
        strokeWidth: 3,
        paintOrder: 'stroke',
      }}
    />
  )
}
