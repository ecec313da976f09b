import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './button.tsx'

export interface PagerProps {
  /** From 1. */
  page: number
  size: number
  total: number
  onPage(page: number): void
}

export function Pager({ page, size, total, onPage }: PagerProps): ReactNode {
  if (page === 1 && total <= size) return null
  const last = Math.max(1, Math.ceil(total / size))
  const [from, to, of] = [(page - 1) * size + 1, Math.min(page * size, total), total].map((n) => n.toLocaleString('en'))
  return (
    <PagerBar
      onPrevious={page > 1 ? () => onPage(Math.min(page - 1, last)) : undefined}
      onNext={page < last ? () => onPage(page + 1) : undefined}
    >
      {page > last ? 'Past the end' : `${from}–${to} of ${of}`}
    </PagerBar>
  )
}

interface PagerBarProps {
  onPrevious?(): void
  onNext?(): void
  children: ReactNode
}

export function PagerBar({ onPrevious, onNext, children }: PagerBarProps): ReactNode {
  return (
    <div className="flex items-center gap-2 border-t px-4 py-2">
      <span className="grow text-faint tabular-nums">{children}</span>
      <Button size="sm" icon={ChevronLeft} aria-label="Previous page" disabled={!onPrevious} onClick={onPrevious} />
      <Button size="sm" icon={ChevronRight} aria-label="Next page" disabled={!onNext} onClick={onNext} />
    </div>
  )
}
