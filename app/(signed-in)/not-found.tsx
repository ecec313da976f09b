import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'

export default function NotFound(): ReactNode {
  return (
    <>
      <PageHeader title="Not found" />
      <Card>
        <Empty
          icon={SearchX}
          title="Nothing is at this address"
          action={<ButtonLink href="/">Go to the overview</ButtonLink>}
        >
          If a link brought you here, what it pointed to has since been deleted on the broker, or its source was removed
          or now excludes it.
        </Empty>
      </Card>
    </>
  )
}
