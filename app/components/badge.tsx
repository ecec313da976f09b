import { clsx } from 'clsx'
import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { TONE_TEXT, TONE_TINT, type Tone } from './tone.ts'

export interface BadgeProps {
  tone?: Tone
  icon?: LucideIcon
  /** Icon and word with no pill around them, for dense rows. */
  plain?: boolean
  children: ReactNode
}

export function Badge({ tone = 'neutral', icon: Icon, plain, children }: BadgeProps): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex max-w-full shrink-0 items-center whitespace-nowrap align-middle font-medium',
        TONE_TEXT[tone],
        plain ? 'gap-1.5' : ['h-5.5 gap-1 rounded-md border px-1.5 text-xs', TONE_TINT[tone]],
      )}
    >
      {Icon && <Icon className="size-3.5 shrink-0" />}
      <span className="truncate">{children}</span>
    </span>
  )
}
