'use client'

import { Menu, Search } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { Logo } from '@/app/components/logo.tsx'
import { TabPrefix } from '@/app/components/page-header.tsx'
import { Clock } from '@/app/data/clock.tsx'
import { RefreshMs, useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { RefreshPause } from '@/app/data/pause.tsx'
import { BrokersContext, SummaryContext, SummaryIsStale } from '@/app/data/summary.ts'
import { ZoneProvider } from '@/app/data/zone.tsx'
import type { Brokers } from '@/lib/api/published.ts'
import { ConfigBanner, StaleBanner, UndeliveredBanner } from './banners.tsx'
import { Favicon } from './favicon.tsx'
import { FiringBadge, Navigation } from './navigation.tsx'
import { Palette } from './palette.tsx'
import { Preferences } from './preferences.tsx'
import { Key, type Overlay, ShortcutList, useShortcuts } from './shortcuts.tsx'
import { outageOf, tabSignal } from './sight.ts'

/** Twice a poll, so that a figure is seldom more than half a poll behind the worker. */
function refreshMsFor(pollIntervalSeconds: number): number {
  return Math.min(5000, Math.max(1000, pollIntervalSeconds * 500))
}

export function Shell({
  seed,
  brokers,
  children,
}: {
  seed: Seed<'GET /summary'>
  brokers: Brokers
  children: ReactNode
}): ReactNode {
  const refreshMs = refreshMsFor(seed.value.pollIntervalSeconds)
  const { data: summary, error } = useLive(seed, seed.input, { everyMs: refreshMs, inBackground: true })
  const outage = outageOf(error)
  const tab = tabSignal(summary, outage)
  return (
    <SummaryContext value={summary}>
      <RefreshMs value={refreshMs}>
        <TabPrefix value={tab.prefix}>
          <Clock serverNowMs={Date.parse(summary.now)}>
            <ZoneProvider>
              <Favicon icon={tab.icon} pages={summary.alerts.critical} />
              <Frame
                stale={outage !== null}
                banner={
                  <>
                    <StaleBanner outage={outage} />
                    {!outage && <UndeliveredBanner />}
                    {!outage && <ConfigBanner />}
                  </>
                }
                firing={<FiringBadge alerts={summary.alerts} />}
              >
                <SummaryIsStale value={outage !== null}>
                  <BrokersContext value={brokers}>{children}</BrokersContext>
                </SummaryIsStale>
              </Frame>
            </ZoneProvider>
          </Clock>
        </TabPrefix>
      </RefreshMs>
    </SummaryContext>
  )
}

interface FrameProps {
  stale: boolean
  banner: ReactNode
  firing: ReactNode
  children: ReactNode
}

function Frame({ stale, banner, firing, children }: FrameProps): ReactNode {
  const [overlay, setOverlay] = useState<Overlay>(null)
  const close = (): void => setOverlay(null)
  useShortcuts(setOverlay)
  return (
    <div data-stale={stale || undefined} className="lg:pl-56">
      <aside className="fixed inset-y-0 left-0 flex w-56 flex-col gap-3 overflow-y-auto border-r p-3 max-lg:hidden">
        <a href="#content" className="link not-focus:sr-only">
          Skip to the content
        </a>
        <Link href="/" prefetch={false} className="flex h-9 shrink-0 items-center rounded-md px-1.5">
          <Logo />
        </Link>
        <Button icon={Search} className="pr-1.5 pl-2 font-normal text-faint!" onClick={() => setOverlay('palette')}>
          <span className="grow pl-1 text-left">Find</span>
          <Key>Ctrl K</Key>
        </Button>
        <Navigation />
        <div className="mt-auto">
          <Preferences onShortcuts={() => setOverlay('shortcuts')} />
        </div>
      </aside>
      <header className="sticky top-0 z-30">
        <div className="flex h-12 items-center gap-1 border-b bg-surface pr-2 pl-4 lg:hidden">
          <Link href="/" prefetch={false} className="mr-auto flex rounded-md">
            <Logo />
          </Link>
          <Link href="/alerts" prefetch={false} className="mr-1 rounded-md py-1 empty:hidden">
            {firing}
          </Link>
          <Button variant="ghost" icon={Search} aria-label="Find" onClick={() => setOverlay('palette')} />
          <Button variant="ghost" icon={Menu} aria-label="Menu" onClick={() => setOverlay('menu')} />
        </div>
        {banner}
      </header>
      <RefreshPause menuOpen={overlay !== null}>
        <main id="content" className="mx-auto flex max-w-360 flex-col gap-4 p-4 pb-12 lg:px-8 lg:pt-6">
          {children}
        </main>
      </RefreshPause>
      <Dialog open={overlay === 'menu'} onClose={close} title="Menu">
        <div className="-mx-2 flex flex-col gap-4">
          <Navigation onNavigate={close} />
          <Preferences onShortcuts={() => setOverlay('shortcuts')} />
        </div>
      </Dialog>
      <Dialog open={overlay === 'palette'} onClose={close} title="Find" width="lg">
        <Palette onDone={close} />
      </Dialog>
      <Dialog open={overlay === 'shortcuts'} onClose={close} title="Keyboard shortcuts">
        <ShortcutList />
      </Dialog>
    </div>
  )
}
