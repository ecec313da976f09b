'use client'

import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'

export function OidcButton({ name, startUrl }: { name: string; startUrl: string }): ReactNode {
  // The sign-in page stands in for whatever address was asked for, so that is where to come back to.
  const start = (): void =>
    location.assign(`${startUrl}?${new URLSearchParams({ next: location.pathname + location.search })}`)
  return (
    <Button variant="primary" onClick={start}>
      Sign in with {name}
    </Button>
  )
}
