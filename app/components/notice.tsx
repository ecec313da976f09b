import { clsx } from 'clsx'
import { CircleAlert, CircleCheck, CircleHelp, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { TONE_TEXT, TONE_TINT, type Tone } from './tone.ts'

const ICONS: Record<Tone, LucideIcon> = {
  critical: CircleAlert,
  warning: TriangleAlert,
  good: CircleCheck,
  info: Info,
  unknown: CircleHelp,
  neutral: Info,
}

export interface NoticeProps {
  tone?: Tone
  icon?: LucideIcon
  title?: ReactNode
  action?: ReactNode
  role?: 'alert' | 'status'
  children?: ReactNode
}

export function Notice({ tone = 'neutral', icon, title, action, role, children }: NoticeProps): ReactNode {
  const Icon = icon ?? ICONS[tone]
  return (
    <div role={role} className={clsx('flex gap-2.5 rounded-lg border px-3 py-2.5', TONE_TINT[tone])}>
      <Icon className={clsx('mt-0.5 size-4 shrink-0', TONE_TEXT[tone])} />
      <div className="flex min-w-0 grow flex-wrap items-center gap-x-4 gap-y-2">
        <div className="wrap-anywhere min-w-0 grow basis-56">
          {title && <p className="font-semibold">{title}</p>}
          {children}
        </div>
        {action}
      </div>
    </div>
  )
}

/** Shows a failed call, or nothing if there is none. */
export function ErrorBox({ error }: { error: Error | null | undefined }): ReactNode {
  if (!error) return null
  const unanswered = error instanceof TypeError || error.name === 'TimeoutError'
  return (
    <Notice tone="critical" role="alert">
      {unanswered ? 'Lagwise did not answer. Check that it is running, then try again.' : error.message}
    </Notice>
  )
}
