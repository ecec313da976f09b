'use client'

import { clsx } from 'clsx'
import { Tooltip as Radix } from 'radix-ui'
import { type ReactElement, type ReactNode, useId, useRef, useState } from 'react'

export const HOVER_MS = 250

function Bubble(props: Radix.TooltipContentProps): ReactNode {
  return (
    <Radix.Portal>
      <Radix.Content
        sideOffset={6}
        collisionPadding={8}
        className="wrap-anywhere z-50 max-w-72 rounded-md border border-line-strong/70 bg-surface px-2.5 py-1.5 text-ink text-xs leading-4.5 shadow-lg"
        {...props}
      />
    </Radix.Portal>
  )
}

/** A note on a control that can already take focus. */
export function Tooltip({ tip, children }: { tip: ReactNode; children: ReactElement }): ReactNode {
  return (
    <Radix.Root>
      <Radix.Trigger asChild>{children}</Radix.Trigger>
      <Bubble>{tip}</Bubble>
    </Radix.Root>
  )
}

export interface ExplainedProps {
  tip: ReactNode
  /** Underlines it with dots, as a term that has a definition. */
  term?: boolean
  /** Passed over by the Tab key, where a long table would otherwise have hundreds of stops. */
  skipped?: boolean
  className?: string
  children: ReactNode
}

/**
 * Text that explains itself on hover, focus and tap. A page has hundreds of these, so each is a bare button until it
 * is asked, and only then a tooltip.
 */
export function Explained({ tip, term, skipped, className, children }: ExplainedProps): ReactNode {
  const id = useId()
  const [pointed, setPointed] = useState(false)
  const [focused, setFocused] = useState(false)
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined)
  const open = pointed || focused

  function point(wanted: boolean, afterMs: number): void {
    clearTimeout(timer.current)
    timer.current = setTimeout(() => setPointed(wanted), afterMs)
  }

  function dismiss(): void {
    point(false, 0)
    setFocused(false)
  }

  return (
    <button
      type="button"
      tabIndex={skipped ? -1 : undefined}
      aria-describedby={open ? id : undefined}
      onPointerEnter={({ pointerType }) => pointerType === 'mouse' && point(true, HOVER_MS)}
      // Late, so that the pointer can cross to the tooltip.
      onPointerLeave={({ pointerType }) => pointerType === 'mouse' && point(false, HOVER_MS / 2)}
      onClick={() => point(true, 0)}
      onFocus={({ target }) => setFocused(target.matches(':focus-visible'))}
      onBlur={dismiss}
      className={clsx(
        'relative cursor-help select-text rounded-xs [text-align:inherit]',
        term && 'underline decoration-line-strong decoration-dotted underline-offset-3',
        className,
      )}
    >
      {children}
      {open && (
        <Radix.Root open>
          <Radix.Trigger asChild>
            <span className="pointer-events-none absolute inset-0" />
          </Radix.Trigger>
          <Bubble id={id} onEscapeKeyDown={dismiss} onPointerDownOutside={dismiss}>
            {tip}
          </Bubble>
        </Radix.Root>
      )}
    </button>
  )
}
