import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import type { ApiProblem } from '@/lib/api/published.ts'

export function ForAdmins({ title, problem }: { title: string; problem: ApiProblem }): ReactNode {
  if (problem.code !== 'forbidden') throw new Error(problem.detail)
  return (
    <>
      <PageHeader title={title} />
      <Card>
        <Empty icon={Lock} title="Only for admins" action={<ButtonLink href="/account">See your grants</ButtonLink>}>
          {problem.detail}
        </Empty>
      </Card>
    </>
  )
}
