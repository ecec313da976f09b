import Link from 'next/link'
import { Fragment, type ReactNode } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { SampleAge } from '@/app/components/sample-age.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useBrokers } from '@/app/data/brokers.ts'
import { formatRate } from '@/lib/lag/words.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import { OpenCount } from '../open-count.tsx'

export function DlqHeader({ dlq, children }: { dlq: DlqDetailView; children?: ReactNode }): ReactNode {
  const { label } = useBrokers()[dlq.kind]
  return (
    <PageHeader
      title={dlq.name}
      back={{ href: '/dlqs', label: 'Dead letters' }}
      badge={
        <Explained tip={dlq.evidence}>
          <Badge>{label} DLQ</Badge>
        </Explained>
      }
      description={<Description dlq={dlq} />}
      actions={children}
    />
  )
}

function Description({ dlq }: { dlq: DlqDetailView }): ReactNode {
  const { source, vhost, flows, arrivalsPerSecond, copy } = dlq
  return (
    <>
      <span className="font-semibold text-ink tabular-nums">
        <OpenCount dlq={dlq} /> open
      </span>
      {arrivalsPerSecond ? `, ${formatRate(arrivalsPerSecond)} arriving` : ''} · {source}
      {vhost && vhost !== '/' && ` · ${vhost}`}
      {flows.slice(0, 3).map(({ id, name }, index) => (
        <Fragment key={id}>
          {index === 0 ? ' · fed by ' : ', '}
          <Link href={`/flows/${id}`} prefetch={false} className="link">
            {name}
          </Link>
        </Fragment>
      ))}
      {flows.length > 3 && ` and ${flows.length - 3} more`}
      <SampleAge source={source} />
      {copy?.followed && ' · followed live'}
      {copy?.scannedAt && !copy.followed && (
        <>
          {' · inspected '}
          <RelativeTime at={copy.scannedAt} />
        </>
      )}
    </>
  )
}
