'use client'

import { clsx } from 'clsx'
import { EyeOff } from 'lucide-react'
import Link from 'next/link'
import { usePathname } from 'next/navigation'
import type { ReactNode } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { type Summary, useSummary } from '@/app/data/summary.ts'
import { formatCount } from '@/lib/lag/words.ts'
import { ACCESS_PAGES, type PageLink, SETUP_PAGES, WATCH_PAGES } from './pages.ts'

export function FiringBadge({ alerts }: Pick<Summary, 'alerts'>): ReactNode {
  const firing = alerts.critical + alerts.warning
  if (firing === 0) return null
  return <Badge tone={alerts.critical > 0 ? 'critical' : 'warning'}>{formatCount(firing)} firing</Badge>
}

export function Navigation({ onNavigate }: { onNavigate?: () => void }): ReactNode {
  const { actor, alerts, sources } = useSummary()
  const section = `/${usePathname().split('/')[1]}`
  const blind = sources.filter(({ status }) => status === 'blind').length
  const badges: Record<string, ReactNode> = {
    '/alerts': <FiringBadge alerts={alerts} />,
    '/channels': alerts.failingChannels.length > 0 && (
      <Badge tone="critical">{alerts.failingChannels.length} failing</Badge>
    ),
    '/sources': blind > 0 && (
      <Badge tone="unknown" icon={EyeOff}>
        {blind} blind
      </Badge>
    ),
  }

  function item({ href, label, icon: Icon, also }: PageLink): ReactNode {
    const current = section === href || section === also
    return (
      <Link
        key={href}
        href={href}
        prefetch={false}
        onClick={onNavigate}
        aria-current={current ? 'page' : undefined}
        className={clsx(
          'flex h-8 items-center gap-2.5 rounded-md px-2 font-medium pointer-coarse:h-10',
          current ? 'bg-line/70 text-ink' : 'text-muted hover:bg-sunken hover:text-ink',
        )}
      >
        <Icon className="size-4 shrink-0" />
        <span className="grow">{label}</span>
        {badges[href]}
      </Link>
    )
  }

  return (
    <nav aria-label="Pages" className="flex flex-col gap-0.5">
      {WATCH_PAGES.map(item)}
      <p className="mt-4 mb-1 px-2 font-medium text-faint text-xs">Set up</p>
      {SETUP_PAGES.map(item)}
      <p className="mt-4 mb-1 px-2 font-medium text-faint text-xs">Access</p>
      {ACCESS_PAGES.filter(({ forAdmins }) => !forAdmins || actor.role === 'admin').map(item)}
    </nav>
  )
}
