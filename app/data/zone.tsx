'use client'

import { useSearchParams } from 'next/navigation'
import { createContext, type ReactNode, use, useEffect, useMemo, useState, useSyncExternalStore } from 'react'

const STYLES = {
  minute: { hour: '2-digit', minute: '2-digit' },
  second: { hour: '2-digit', minute: '2-digit', second: '2-digit' },
  day: { month: 'short', day: 'numeric' },
  full: { dateStyle: 'medium', timeStyle: 'long' },
} satisfies Record<string, Intl.DateTimeFormatOptions>

export type TimeStyle = keyof typeof STYLES

export interface Zone {
  utc: boolean
  /** Such as `UTC` or `Europe/Oslo`. */
  name: string
  format(atMs: number, style?: TimeStyle): string
  setUtc(utc: boolean): void
}

const ZoneContext = createContext<Zone | null>(null)

const browserZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone
const neverChanges = (): (() => void) => () => {}

/** The choice lives in the URL as `tz=utc`, and follows the person from page to page. */
export function ZoneProvider({ children }: { children: ReactNode }): ReactNode {
  const search = useSearchParams()
  const [utc, setUtc] = useState(search.get('tz') === 'utc')
  useEffect(() => {
    if (utc === (search.get('tz') === 'utc')) return
    const url = new URL(location.href)
    if (utc) url.searchParams.set('tz', 'utc')
    else url.searchParams.delete('tz')
    history.replaceState(null, '', url)
  }, [utc, search])
  const local = useSyncExternalStore(neverChanges, browserZone, () => 'UTC')
  const zone = useMemo((): Zone => {
    const name = utc ? 'UTC' : local
    const formats: Partial<Record<TimeStyle, Intl.DateTimeFormat>> = {}
    const format: Zone['format'] = (atMs, style = 'full') => {
      formats[style] ??= new Intl.DateTimeFormat('en-GB', { ...STYLES[style], timeZone: name })
      return formats[style].format(atMs)
    }
    return { utc, name, format, setUtc }
  }, [utc, local])
  return <ZoneContext value={zone}>{children}</ZoneContext>
}

export function useZone(): Zone {
  const zone = use(ZoneContext)
  if (!zone) throw new Error('useZone needs the signed-in shell')
  return zone
}
