'use client'

import { useRouter } from 'next/navigation'
import { type ReactNode, useEffect } from 'react'
import { PAGES } from './pages.ts'

export type Overlay = 'menu' | 'palette' | 'shortcuts' | null

/** No key changes anything: they only move and find. */
export function useShortcuts(open: (overlay: Overlay) => void): void {
  const router = useRouter()
  useEffect(() => {
    let previous = ''
    function onKey(event: KeyboardEvent): void {
      const { key, target } = event
      const modified = event.ctrlKey || event.metaKey
      const typing =
        target instanceof Element && target.closest('input:not([type=checkbox]), textarea, select, [role=dialog]')
      const page = previous === 'g' ? PAGES.find((page) => page.key === key) : undefined
      previous = typing ? '' : key
      if (modified && key === 'k') open('palette')
      else if (typing || modified || event.altKey || event.defaultPrevented) return
      else if (page) router.push(page.href)
      else if (key === '?') open('shortcuts')
      else if (key === '/') document.querySelector<HTMLElement>('main input[type=search]')?.focus()
      else if (key === 'j' || key === 'k') focusRow(key === 'j' ? 1 : -1)
      else return
      event.preventDefault()
    }
    window.addEventListener('keydown', onKey)
    return () => window.removeEventListener('keydown', onKey)
  }, [open, router])
}

function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>('main [data-row]')]
  const at = rows.findIndex((row) => row.closest('tr, li')?.contains(document.activeElement))
  rows[Math.max(0, at + step)]?.focus()
}

export function Key({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-5 min-w-5 items-center justify-center rounded-sm border bg-sunken px-1 font-sans text-muted text-xs">
      {children}
    </kbd>
  )
}

const SHORTCUTS = [
  { does: 'Find a flow, DLQ or action', keys: ['Ctrl or ⌘', 'K'] },
  { does: 'Filter this page', keys: ['/'] },
  { does: 'Next and previous row', keys: ['j', 'k'] },
  { does: 'Open the row', keys: ['Enter'] },
  { does: 'Select a dead letter', keys: ['x'] },
  { does: 'Select all since the last one', keys: ['Shift', 'X'] },
  { does: 'Close', keys: ['Esc'] },
  ...PAGES.map(({ label, key }) => ({ does: `Go to ${label}`, keys: ['g', key] })),
]

export function ShortcutList(): ReactNode {
  return (
    <dl className="flex flex-col gap-2">
      {SHORTCUTS.map(({ does, keys }) => (
        <div key={does} className="flex items-center justify-between gap-4">
          <dt>{does}</dt>
          <dd className="flex gap-1">
            {keys.map((key) => (
              <Key key={key}>{key}</Key>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  )
}
