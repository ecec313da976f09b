import type { ReactNode } from 'react'
import { Entrance } from '@/app/shell/entrance.tsx'

export function SetupLinkNeeded(): ReactNode {
  return (
    <Entrance title="Open the setup link" lead="Lagwise has no admin yet.">
      <p className="text-muted">
        When it started, Lagwise printed a one-time link that contains{' '}
        <code className="font-mono text-ink">/setup?token=</code>. Find it in the terminal or the container's log and
        open it. Only someone who can read that log can become the first admin.
      </p>
    </Entrance>
  )
}
