import type { ReactNode } from 'react'
import { LOGO_COLOR, LOGO_PATH } from '@/app/components/logo.tsx'
import type { TabSignal } from './sight.ts'

function stroke(path: string): string {
  return `<path d="${path}" fill="none" stroke="#fff" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round"/>`
}

/** A tab draws it 16 px wide, which leaves room for two characters. */
function digits(count: number): string {
  return `<text x="16" y="25" text-anchor="middle" font-family="sans-serif" font-size="24" font-weight="700" fill="#fff">${count > 9 ? '9+' : count}</text>`
}

/** Inline, because it has to change at the very moment when the server stops answering. */
export function Favicon({ icon, pages = 0 }: { icon: TabSignal['icon']; pages?: number }): ReactNode {
  const [color, mark] = {
    calm: [LOGO_COLOR, stroke(LOGO_PATH)],
    warning: ['#c26a00', stroke('M16 7l10 18H6z')],
    critical: ['#d92d20', digits(pages)],
    blind: ['#7337b8', stroke('M11 12a5 5 0 1 1 7 4.6q-2 1-2 2.9m0 5.5v.5')],
  }[icon]
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="${color}"/>${mark}</svg>`
  return <link key={svg} rel="icon" data-signal={icon} href={`data:image/svg+xml,${encodeURIComponent(svg)}`} />
}
