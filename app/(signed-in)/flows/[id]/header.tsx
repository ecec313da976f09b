'use client'

import { Timer } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { FLOW_STATUS, StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useBrokers } from '@/app/data/brokers.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatSeconds } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import { AutoscaleButton } from './autoscale.tsx'
import { RetireButton } from './retire.tsx'

function newRuleHref({ source, group, topic, vhost, queue }: FlowDetailView): string {
  const names = Object.entries({ new: '1', source, group, topic, vhost, queue })
  return `/rules?${new URLSearchParams(names.filter((entry): entry is [string, string] => entry[1] !== undefined))}`
}

export function FlowHeader({ flow }: { flow: FlowDetailView }): ReactNode {
  const { source, kind, rule, slaSeconds, tier } = flow
  const { label } = useBrokers()[kind]
  const operator = useMay('operator', flow)
  return (
    <PageHeader
      title={flow.name}
      back={{ href: '/', label: 'Overview' }}
      badge={<StatusBadge look={FLOW_STATUS[flow.status]} />}
      description={
        <>
          {label} source{' '}
          <Link href={`/?${new URLSearchParams({ source })}`} prefetch={false} className="link">
            {source}
          </Link>
          {tier && ` · retry tier${tier.holdSeconds ? `, holds for ${formatSeconds(tier.holdSeconds)}` : ''}`}
          {' · '}
          {slaSeconds === null ? 'no SLA' : `SLA ${formatSeconds(slaSeconds)}`}
          {rule && (
            <>
              {', rule '}
              <Link href={`/rules?${new URLSearchParams({ edit: rule })}`} prefetch={false} className="link">
                {rule}
              </Link>
            </>
          )}
          {' · sampled '}
          <RelativeTime at={flow.sampledAt} />
        </>
      }
      actions={
        operator && (
          <>
            <RetireButton flow={flow} />
            <AutoscaleButton flow={flow} />
            <ButtonLink
              href={newRuleHref(flow)}
              prefetch={false}
              icon={Timer}
              variant={slaSeconds === null ? 'primary' : 'secondary'}
            >
              {slaSeconds === null ? 'Set an SLA' : 'New rule'}
            </ButtonLink>
          </>
        )
      }
    />
  )
}
