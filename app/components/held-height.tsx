'use client'

import { type ReactNode, useLayoutEffect, useRef } from 'react'

/** What comes or goes in here must not push the list below it about while someone points at a row. */
export function HeldHeight({ held, children }: { held: boolean; children: ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    if (box.current) box.current.style.height = held ? `${box.current.getBoundingClientRect().height}px` : ''
  }, [held])
  return (
    <div ref={box} className="overflow-clip">
      {children}
    </div>
  )
}
