import type { ReactNode } from 'react'
import { PagerBar } from './pager.tsx'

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
    <PagerBar
      onPrevious={trail.length > 0 ? () => onTrail(trail.slice(0, -1)) : undefined}
      onNext={nextCursor && nextCursor !== trail.at(-1) ? () => onTrail([...trail, nextCursor]) : undefined}
    >
      Page {trail.length + 1}
    </PagerBar>
  )
}
