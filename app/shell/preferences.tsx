'use client'

import { useMutation } from '@tanstack/react-query'
import { Globe, Keyboard, LogOut, SunMoon } from 'lucide-react'
import { useTheme } from 'next-themes'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { Tooltip } from '@/app/components/tooltip.tsx'
import { postAccount } from '@/app/data/account.ts'
import { useSummary } from '@/app/data/summary.ts'
import { useZone } from '@/app/data/zone.tsx'

/** Choosing what the system already has goes back to following it. */
export function useThemeSwitch(): () => void {
  const { resolvedTheme, systemTheme, setTheme } = useTheme()
  const next = resolvedTheme === 'dark' ? 'light' : 'dark'
  return () => setTheme(next === systemTheme ? 'system' : next)
}

export function Preferences({ onShortcuts }: { onShortcuts(): void }): ReactNode {
  const { actor } = useSummary()
  const zone = useZone()
  const switchTheme = useThemeSwitch()
  const signOut = useMutation({ mutationFn: () => postAccount('sign-out', {}), onSuccess: () => location.assign('/') })
  return (
    <div className="flex flex-col gap-2">
      <div className="flex items-center">
        <Tooltip tip={zone.utc ? 'Show times in your own zone' : `Times are in ${zone.name}. Show them in UTC`}>
          <Button variant="ghost" size="sm" icon={Globe} className="mr-auto" onClick={() => zone.setUtc(!zone.utc)}>
            {zone.utc ? 'UTC' : 'Local time'}
          </Button>
        </Tooltip>
        <Tooltip tip="Keyboard shortcuts">
          <Button variant="ghost" size="sm" icon={Keyboard} aria-label="Keyboard shortcuts" onClick={onShortcuts} />
        </Tooltip>
        <Tooltip tip="Switch between light and dark">
          <Button variant="ghost" size="sm" icon={SunMoon} aria-label="Switch theme" onClick={switchTheme} />
        </Tooltip>
      </div>
      <div className="flex items-center gap-2 border-t pt-2.5 pl-2.5">
        <p className="min-w-0 grow">
          <span className="block truncate font-medium">{actor.name}</span>
          <span className="block text-faint text-xs capitalize">{actor.role}</span>
        </p>
        <Tooltip tip="Sign out">
          <Button variant="ghost" size="sm" icon={LogOut} aria-label="Sign out" onClick={() => signOut.mutate()} />
        </Tooltip>
      </div>
      <ErrorBox error={signOut.error} />
    </div>
  )
}
