import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './button.tsx'

export interface CursorPagerProps {
  /** The cursors that led to this page. Its own is the last, and the first page has none. */
  trail: string[]
  nextCursor: string | null
  onTrail(trail: string[]): void
}

/** For a list whose pages cannot be numbered in advance. */
export function CursorPager({ trail, nextCursor, onTrail }: CursorPagerProps): ReactNode {
  if (trail.length === 0 && nextCursor === null) return null
  return (
    <div className="flex items-center gap-2 border-t px-4 py-2">
      <span className="grow text-faint tabular-nums">Page {trail.length + 1}</span>
      <Button
        size="sm"
        icon={ChevronLeft}
        aria-label="Previous page"
        disabled={trail.length === 0}
        onClick={() => onTrail(trail.slice(0, -1))}
      />
      <Button
        size="sm"
        icon={ChevronRight}
        aria-label="Next page"
        disabled={nextCursor === null || nextCursor === trail.at(-1)}
        onClick={() => nextCursor && onTrail([...trail, nextCursor])}
      />
    </div>
  )
}
