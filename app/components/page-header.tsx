'use client'

import { clsx } from 'clsx'
import { ChevronLeft } from 'lucide-react'
import Link from 'next/link'
import { createContext, type ReactNode, use } from 'react'

/** A group and a topic may have 250 characters each, which at full size would fill a phone. */
const LONG_TITLE = 100

/** What the shell wants said first in the browser's tab, such as "2 firing". */
export const TabPrefix = createContext<string | null>(null)

export function TabTitle({ title }: { title: string }): ReactNode {
  const prefix = use(TabPrefix)
  return <title>{`${prefix ? `(${prefix}) ` : ''}${title} · Lagwise`}</title>
}

export interface PageHeaderProps {
  /** Also the tab's title. */
  title: string
  badge?: ReactNode
  description?: ReactNode
  back?: { href: string; label: string }
  actions?: ReactNode
}

export function PageHeader({ title, badge, description, back, actions }: PageHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-end gap-x-6 gap-y-3">
      <TabTitle title={title} />
      <div className="min-w-0 grow basis-64">
        {back && (
          <Link href={back.href} className="-ml-1 inline-flex h-6 items-center rounded-sm text-faint hover:text-ink">
            <ChevronLeft className="size-4" />
            {back.label}
          </Link>
        )}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <h1
            tabIndex={-1}
            className={clsx(
              'wrap-anywhere min-w-0 font-semibold tracking-tight outline-none',
              title.length > LONG_TITLE ? 'text-sm' : 'text-xl',
            )}
          >
            {title}
          </h1>
          {badge}
        </div>
        {description && <div className="wrap-anywhere mt-0.5 text-muted">{description}</div>}
      </div>
      {actions && (
        <div data-actions className="flex flex-wrap items-center gap-2">
          {actions}
        </div>
      )}
    </div>
  )
}
