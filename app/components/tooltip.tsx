'use client'

import { clsx } from 'clsx'
import { Tooltip as Radix } from 'radix-ui'
import { type ReactElement, type ReactNode, useState } from 'react'

function Bubble({ children }: { children: ReactNode }): ReactNode {
  return (
    <Radix.Portal>
      <Radix.Content
        sideOffset={6}
        collisionPadding={8}
        className="wrap-anywhere z-50 max-w-72 rounded-md border border-line-strong/70 bg-surface px-2.5 py-1.5 text-ink text-xs leading-4.5 shadow-lg"
      >
        {children}
      </Radix.Content>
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
  className?: string
  children: ReactNode
}

/** Text that explains itself on hover, focus and tap. */
export function Explained({ tip, term, className, children }: ExplainedProps): ReactNode {
  const [open, setOpen] = useState(false)
  // Radix also closes a tooltip on a scroll, such as the one that tabbing to it causes.
  const [focused, setFocused] = useState(false)
  return (
    <Radix.Root open={open || focused} onOpenChange={setOpen}>
      <Radix.Trigger
        type="button"
        onFocus={({ target }) => setFocused(target.matches(':focus-visible'))}
        onBlur={() => setFocused(false)}
        onKeyDown={({ key }) => key === 'Escape' && setFocused(false)}
        onClick={(event) => {
          // Radix closes a tooltip on a click, and a touch screen has nothing else to open it with.
          event.preventDefault()
          setOpen(true)
        }}
        className={clsx(
          'relative cursor-help select-text rounded-xs [text-align:inherit]',
          term && 'underline decoration-line-strong decoration-dotted underline-offset-3',
          className,
        )}
      >
        {children}
      </Radix.Trigger>
      <Bubble>{tip}</Bubble>
    </Radix.Root>
  )
}
