import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { Badge } from './badge.tsx'
import { Explained } from './tooltip.tsx'

/** Stands where the buttons would be on something that the browser cannot change. */
export function FromFile(): ReactNode {
  return (
    <Explained tip="The config file declares this. Change it there.">
      <Badge icon={Lock}>From the config file</Badge>
    </Explained>
  )
}
