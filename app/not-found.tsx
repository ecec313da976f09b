import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { Entrance } from '@/app/shell/entrance.tsx'

export default function NoSuchPage(): ReactNode {
  return (
    <Entrance title="Not found" lead="Lagwise has no page at this address.">
      <ButtonLink href="/" variant="primary" className="w-full">
        Go to the overview
      </ButtonLink>
    </Entrance>
  )
}
