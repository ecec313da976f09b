'use client'

import { useQueryClient } from '@tanstack/react-query'
import { createContext, type ReactNode, use, useEffect, useState } from 'react'
import { ABANDONED_MS } from './steady.ts'

/** No event tells of a native menu opening, or of selected text leaving the page. */
const LOOK_EVERY_MS = 250

/** True while the page's refresh is paused. The shell's own never is, so alerts and blindness still show. */
export const Paused = createContext(false)

const SetSelectedRows = createContext<(count: number) => void>(() => {})

/** Pauses the page's refresh while any of its rows are selected. */
export function usePauseForRows(count: number): void {
  const setCount = use(SetSelectedRows)
  useEffect(() => {
    setCount(count)
    return () => setCount(0)
  }, [count, setCount])
}

/** 'menu', the ends of the selected text, or nothing. */
function inUse(): string {
  // Inside :is(), a browser that lacks :open finds nothing instead of throwing.
  if (document.querySelector('main select:is(:open)')) return 'menu'
  const selection = getSelection()
  const main = document.querySelector('main')
  if (!main || !selection || selection.isCollapsed || !selection.containsNode(main, true)) return ''
  return `${selection.anchorOffset} ${selection.focusOffset}`
}

export function RefreshPause({ menuOpen, children }: { menuOpen: boolean; children: ReactNode }): ReactNode {
  const client = useQueryClient()
  const [used, setUsed] = useState('')
  const [rows, setRows] = useState(0)
  const [abandoned, setAbandoned] = useState(false)
  const menu = menuOpen || used === 'menu'
  const reason = menu ? 'a menu is open' : rows > 0 ? 'rows are selected' : used && 'text is selected'
  const activity = reason && `${reason} ${used} ${rows}`
  const paused = reason !== '' && !abandoned

  useEffect(() => {
    const timer = setInterval(() => setUsed(inUse()), LOOK_EVERY_MS)
    return () => clearInterval(timer)
  }, [])
  useEffect(() => {
    setAbandoned(false)
    if (!activity) return
    const timer = setTimeout(() => setAbandoned(true), ABANDONED_MS)
    return () => clearTimeout(timer)
  }, [activity])
  // Catches up at once, as on coming back to the tab.
  useEffect(() => {
    if (!paused) client.getQueryCache().onFocus()
  }, [paused, client])

  return (
    <>
      <SetSelectedRows value={setRows}>
        <Paused value={paused}>{children}</Paused>
      </SetSelectedRows>
      <aside
        aria-label="Refresh"
        aria-live="polite"
        className="pointer-events-none fixed inset-x-0 bottom-4 z-50 flex select-none justify-center"
      >
        {paused && (
          <span className="rounded-full bg-ink px-3.5 py-1.5 font-medium text-surface shadow-lg">
            Updates are paused while {reason}
          </span>
        )}
      </aside>
    </>
  )
}
