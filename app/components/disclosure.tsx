import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'

/** What most people will not need, folded away. */
export function Disclosure({
  summary,
  open,
  children,
}: {
  summary: string
  open?: boolean
  children: ReactNode
}): ReactNode {
  return (
    <details open={open} className="group">
      <summary className="inline-flex min-h-6 items-center gap-1 rounded-sm font-medium text-muted hover:text-ink">
        <ChevronRight className="size-3.5 transition-transform group-open:rotate-90" />
        {summary}
      </summary>
      <div className="flex flex-col gap-4 pt-3">{children}</div>
    </details>
  )
}
