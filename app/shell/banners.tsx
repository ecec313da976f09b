'use client'

import { clsx } from 'clsx'
import { BellOff, EyeOff, FileWarning, LogIn, type LucideIcon, WifiOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Elapsed } from '@/app/components/time.tsx'
import { useSummary } from '@/app/data/summary.ts'
import type { Outage } from './sight.ts'

interface BannerProps {
  icon: LucideIcon
  className: string
  /** Read out once. The ticking age stays outside it. */
  title: string
  action?: ReactNode
  children?: ReactNode
}

function Banner({ icon: Icon, className, title, action, children }: BannerProps): ReactNode {
  return (
    <div className={clsx('flex items-center gap-3 px-4 py-2 text-surface lg:px-8', className)}>
      <Icon className="size-4 shrink-0" />
      <p className="wrap-anywhere line-clamp-3 min-w-0 grow tabular-nums">
        <strong role="alert" className="font-semibold">
          {title}
        </strong>{' '}
        {children}
      </p>
      {action}
    </div>
  )
}

export function UndeliveredBanner(): ReactNode {
  const { failingChannels } = useSummary().alerts
  if (failingChannels.length === 0) return null
  return (
    <Banner
      icon={BellOff}
      className="bg-warning"
      title={`Notifications are not reaching ${failingChannels.join(', ')}.`}
      action={
        <ButtonLink size="sm" href="/channels">
          See why
        </ButtonLink>
      }
    />
  )
}

export function ConfigBanner(): ReactNode {
  const [first, ...more] = useSummary().configProblem?.mistakes ?? []
  if (!first) return null
  return (
    <Banner icon={FileWarning} className="bg-warning" title="The config file was refused, and the last good one stays.">
      {first}
      {more.length > 0 && ` (and ${more.length} more, in the log)`}
    </Banner>
  )
}

/** Says so whenever what is on screen is not the present state of every source. */
export function StaleBanner({ outage }: { outage: Outage }): ReactNode {
  const { now, sources } = useSummary()
  if (outage) {
    const signedOut = outage === 'signed-out'
    return (
      <Banner
        icon={signedOut ? LogIn : WifiOff}
        className="bg-critical"
        title={signedOut ? 'Your sign-in has expired.' : 'Lagwise is not answering.'}
        action={
          signedOut && (
            <Button size="sm" onClick={() => location.reload()}>
              Sign in
            </Button>
          )
        }
      >
        This page stopped updating <Elapsed at={now} /> ago{signedOut ? '.' : ', and alerts may not be going out.'}
      </Banner>
    )
  }
  const blind = sources.filter(({ status }) => status === 'blind')
  const [first] = blind
  if (!first) return null
  return (
    <Banner
      icon={EyeOff}
      className="bg-unknown"
      title={`Blind to ${blind.map(({ name }) => name).join(', ')}.`}
      action={
        <ButtonLink size="sm" href="/sources">
          See why
        </ButtonLink>
      }
    >
      {blind.length > 1 && `${first.name}: `}
      {first.lastSeenAt ? (
        <>
          Last data <Elapsed at={first.lastSeenAt} /> ago. Its flows are unknown, not healthy.
        </>
      ) : (
        'No data has come from it yet.'
      )}
    </Banner>
  )
}
