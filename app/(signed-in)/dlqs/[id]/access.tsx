import type { ReactNode } from 'react'
import { Notice } from '@/app/components/notice.tsx'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'

const HOW = {
  'in-place': { tone: 'good', title: 'It is read in place' },
  rotation: { tone: 'warning', title: 'It can only be read by rotation' },
  refused: { tone: 'critical', title: 'It cannot be read safely' },
  unreachable: { tone: 'unknown', title: 'The broker is not answering' },
} as const

/** How the DLQ would be read, which a person sees before asking for that. */
export function AccessNotice({ access }: Pick<DlqDetailView, 'access'>): ReactNode {
  return (
    <Notice {...HOW[access.mode]}>
      {[access.reason, ...access.warnings].map((sentence) => (
        <p key={sentence} className="mt-1">
          {sentence}
        </p>
      ))}
    </Notice>
  )
}
