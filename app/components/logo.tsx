import type { ReactNode } from 'react'

/** A delay that rises and is brought back down, on a 32-unit square. */
export const LOGO_PATH = 'M6 22.5c5.5 0 5.5-13 10-13s4.5 13 10 13'
export const LOGO_COLOR = '#2f6bea'

export function Logo(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg viewBox="0 0 32 32" className="size-6" aria-hidden="true">
        <rect width="32" height="32" rx="8" fill={LOGO_COLOR} />
        <path d={LOGO_PATH} fill="none" stroke="#fff" strokeWidth="3" strokeLinecap="round" />
      </svg>
      Lagwise
    </span>
  )
}
