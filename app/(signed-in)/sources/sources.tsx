'use client'

import { Lock, Pencil, Plug, Plus, Trash2 } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card, Fact, Facts } from '@/app/components/card.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { SOURCE_STATUS, StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useAction } from '@/app/data/action.ts'
import { useBrokers } from '@/app/data/brokers.ts'
import { useMay, useSummary } from '@/app/data/summary.ts'
import type { AddressPattern } from '@/lib/config/pattern.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { SourceView } from '@/lib/services/sources/view.ts'
import { Checks } from './checks.tsx'

export function Sources(): ReactNode {
  const { sources, pollIntervalSeconds } = useSummary()
  const connect = useMay('admin') && (
    <ButtonLink href="/sources/new" variant="primary" icon={Plus}>
      Connect a source
    </ButtonLink>
  )
  return (
    <>
      <PageHeader
        title="Sources"
        description={`The clusters that Lagwise polls, every ${formatSeconds(pollIntervalSeconds)}. Watching changes nothing on them.`}
        actions={sources.length > 0 && connect}
      />
      {sources.map((source) => (
        <SourceCard key={source.name} source={source} />
      ))}
      {sources.length === 0 && (
        <Card>
          <Empty icon={Plug} title="No sources yet" action={connect}>
            {connect
              ? 'Connect a Kafka or RabbitMQ cluster, and Lagwise finds its flows and DLQs by itself.'
              : 'Either none is connected, or your grants cover none. An admin can change that.'}
          </Empty>
        </Card>
      )}
    </>
  )
}

function SourceCard({ source }: { source: SourceView }): ReactNode {
  const { name, kind, problem, warnings, lastPoll, lastSeenAt, include, exclude } = source
  const { label, addressKey } = useBrokers()[kind]
  const test = useAction('POST /sources/{name}/tests')
  const mayTest = useMay('operator', { source: source.name })
  return (
    <Card
      title={
        <span className="flex flex-wrap items-center gap-x-2.5">
          <span className="wrap-anywhere text-base">{name}</span>
          <StatusBadge look={SOURCE_STATUS[source.status]} />
          {source.readOnly && <Badge>Read-only</Badge>}
        </span>
      }
      actions={
        <>
          {mayTest && (
            <Button size="sm" busy={test.isPending} onClick={() => test.mutate({ name })}>
              Test connection
            </Button>
          )}
          <ChangeButtons source={source} />
        </>
      }
    >
      <div className="flex flex-col gap-3">
        {problem && (
          <Notice tone="unknown" icon={SOURCE_STATUS.blind.icon} title={problem.message}>
            {problem.fix}
          </Notice>
        )}
        {warnings.map(({ message, fix }) => (
          <Notice key={message} tone="warning" title={message}>
            {fix}
          </Notice>
        ))}
        <Facts>
          <Fact label={label}>
            <span className="font-mono text-xs">{[source.settings[addressKey]].flat().join(', ')}</span>
          </Fact>
          {lastSeenAt && (
            <Fact label="Found">
              <Link href={`/?${new URLSearchParams({ source: name })}`} className="link">
                {formatCount(source.flows, 'flow')}
              </Link>{' '}
              and {formatCount(source.dlqs, 'DLQ')}
            </Fact>
          )}
          <Fact label="Last data">
            {lastSeenAt ? <RelativeTime at={lastSeenAt} /> : 'None yet'}
            {lastPoll && !problem && (
              <span className="text-faint">
                {' '}
                · {formatCount(lastPoll.requests, 'request')} in {formatCount(lastPoll.durationMs)} ms
              </span>
            )}
          </Fact>
          {include.length > 0 && <Fact label="Only">{describe(include)}</Fact>}
          {exclude.length > 0 && <Fact label="Except">{describe(exclude)}</Fact>}
        </Facts>
        <ErrorBox error={test.error} />
        {test.data && <Checks result={test.data} />}
      </div>
    </Card>
  )
}

function describe(patterns: AddressPattern[]): string {
  const words = (pattern: AddressPattern): string =>
    Object.entries(pattern)
      .map((entry) => entry.join(' '))
      .join(' and ')
  return patterns.map(words).join('; ')
}

function ChangeButtons({ source: { name, origin } }: { source: SourceView }): ReactNode {
  const [removing, setRemoving] = useState(false)
  const remove = useAction('DELETE /sources/{name}')
  const admin = useMay('admin')
  if (origin === 'file') {
    return (
      <Explained tip="The config file declares this source. Change it there.">
        <Badge icon={Lock}>From the config file</Badge>
      </Explained>
    )
  }
  if (!admin) return null
  return (
    <>
      <ButtonLink size="sm" icon={Pencil} href={`/sources/edit?${new URLSearchParams({ name })}`}>
        Edit
      </ButtonLink>
      <Button size="sm" icon={Trash2} onClick={() => setRemoving(true)}>
        Remove
      </Button>
      <ConfirmDialog
        open={removing}
        onClose={() => setRemoving(false)}
        title={`Remove ${name}?`}
        description="Lagwise stops watching it and raises no more alerts for its flows. Nothing changes on the broker."
        confirm="Remove source"
        danger
        action={remove}
        onConfirm={() => remove.mutate({ name })}
      />
    </>
  )
}
