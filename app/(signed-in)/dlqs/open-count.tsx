import type { ReactNode } from 'react'
import { Unknown } from '@/app/components/figure.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { formatCount } from '@/lib/lag/words.ts'
import type { DlqView } from '@/lib/services/dlqs/view.ts'

export function OpenCount({ dlq: { open, openIsExact } }: { dlq: DlqView }): ReactNode {
  if (open === null) return <Unknown />
  if (openIsExact || open === 0) return formatCount(open)
  return (
    <Explained tip="Counted from offsets, some of which may hold no record. Inspecting the DLQ makes it exact.">
      <span className="font-normal text-faint text-xs">up to </span>
      {formatCount(open)}
    </Explained>
  )
}
