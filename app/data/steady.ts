'use client'

import { type HTMLAttributes, useRef, useState } from 'react'

/** A pointer or a selection left on a wall display must not keep the worst flow from rising to the top. */
export const ABANDONED_MS = 30_000

/** A list that turns over with each refresh, as a DLQ does under a re-drive, stops growing here while it is held. */
const MOST_HELD_ROWS = 200

export interface Steady<Row> {
  rows: Row[]
  /** Whether the order is being held. */
  held: boolean
  /** Whether a row is shown only to keep its place. Its contents are no longer live. */
  hasLeft(row: Row): boolean
  /** Spread on the element around the rows. */
  holdProps: Pick<HTMLAttributes<HTMLElement>, 'onPointerMove' | 'onPointerLeave' | 'onFocus' | 'onBlur'>
}

/**
 * Keeps rows in place while the pointer or the keyboard is on them. Their contents stay live, and new rows join at
 * the end. A change of `view` (filters, page) starts afresh.
 */
export function useSteadyRows<Row>(latest: Row[], keyOf: (row: Row) => string, view = ''): Steady<Row> {
  const [held, setHeld] = useState(false)
  const [shown, setShown] = useState({ view, keys: latest.map(keyOf), rows: latest })
  const release = useRef<ReturnType<typeof setTimeout>>(undefined)

  function hold(wanted: boolean): void {
    clearTimeout(release.current)
    if (wanted) release.current = setTimeout(() => setHeld(false), ABANDONED_MS)
    setHeld(wanted)
  }

  const live = new Map(latest.map((row) => [keyOf(row), row]))
  const before = held && shown.view === view ? shown.rows : []
  const placed = new Map([...before.map((row) => [keyOf(row), row] as const), ...live])
  const rows = [...placed.values()].slice(0, Math.max(MOST_HELD_ROWS, before.length, latest.length))
  const keys = rows.map(keyOf)
  if (shown.view !== view || keys.join('\n') !== shown.keys.join('\n')) setShown({ view, keys, rows })
  return {
    rows,
    held,
    hasLeft: (row) => !live.has(keyOf(row)),
    holdProps: {
      onPointerMove: (event) => hold(event.pointerType === 'mouse'),
      onPointerLeave: () => hold(false),
      onFocus: (event) => event.target.matches(':focus-visible') && hold(true),
      onBlur: (event) => hold(event.currentTarget.matches(':hover')),
    },
  }
}
