'use client'

import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'

export default function PageError({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <>
      <PageHeader title="Something went wrong" />
      <Card>
        <Empty
          icon={CircleAlert}
          title="This page could not be shown"
          action={<Button onClick={() => location.reload()}>Try again</Button>}
        >
          {error.digest ? `The server's log has the cause, under the digest ${error.digest}.` : error.message}
        </Empty>
      </Card>
    </>
  )
}
