import { ChevronDown, ChevronUp } from 'lucide-react'
import type { ReactNode } from 'react'

export interface FoldButtonProps {
  folded: boolean
  onToggle(): void
  children: ReactNode
}

/** The foot of a list, which shows or folds away the rest of it. */
export function FoldButton({ folded, onToggle, children }: FoldButtonProps): ReactNode {
  const Chevron = folded ? ChevronDown : ChevronUp
  return (
    <button
      type="button"
      aria-expanded={!folded}
      onClick={onToggle}
      className="flex h-10 w-full items-center gap-1.5 border-t px-4 text-muted -outline-offset-2 hover:bg-sunken/70"
    >
      <Chevron className="size-3.5" />
      {children}
    </button>
  )
}
