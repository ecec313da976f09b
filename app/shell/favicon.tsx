import type { ReactNode } from 'react'
import { LOGO_COLOR, LOGO_PATH } from '@/app/components/logo.tsx'
import type { TabSignal } from './sight.ts'

const ICONS: Record<TabSignal['icon'], { color: string; path: string }> = {
  calm: { color: LOGO_COLOR, path: LOGO_PATH },
  warning: { color: '#c26a00', path: 'M16 7l10 18H6z' },
  critical: { color: '#d92d20', path: 'M16 7v11m0 6.5v.5' },
  blind: { color: '#7337b8', path: 'M11 12a5 5 0 1 1 7 4.6q-2 1-2 2.9m0 5.5v.5' },
}

/** Inline, because it has to change at the very moment when the server stops answering. */
export function Favicon({ icon }: Pick<TabSignal, 'icon'>): ReactNode {
  const { color, path } = ICONS[icon]
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="${color}"/><path d="${path}" fill="none" stroke="#fff" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round"/></svg>`
  return <link key={icon} rel="icon" data-signal={icon} href={`data:image/svg+xml,${encodeURIComponent(svg)}`} />
}
