'use client'

import { CircleCheck, CircleDashed, Radar, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { useSummary } from '@/app/data/summary.ts'
import { totalFlows } from './verdict.tsx'

export function NoFlows({ reason, onClear }: { reason: 'filtered' | 'folded' | 'none'; onClear(): void }): ReactNode {
  const summary = useSummary()
  const sources = <ButtonLink href="/sources">Check the sources</ButtonLink>
  if (reason === 'filtered') {
    return (
      <Empty icon={SearchX} title="No flow matches" action={<Button onClick={onClear}>Clear the filters</Button>}>
        Every word has to be in the name of the flow's group, topic, queue, source or rule.
      </Empty>
    )
  }
  if (reason === 'folded' && totalFlows(summary) > 0) {
    return (
      <Empty icon={CircleCheck} title="No flow needs a look">
        One appears here as soon as it is anything but healthy or idle.
      </Empty>
    )
  }
  if (summary.sources.some(({ status }) => status === 'blind' || status === 'connecting')) {
    return (
      <Empty icon={CircleDashed} title="Waiting for the first poll" action={sources}>
        Flows appear by themselves as soon as a source answers.
      </Empty>
    )
  }
  return (
    <Empty icon={Radar} title="No flows yet" action={sources}>
      A flow is a Kafka consumer group on a topic, or a RabbitMQ queue. Start a consumer or declare a queue, and it
      appears here at the next poll. If you expected some, check the source's permissions and patterns.
    </Empty>
  )
}
