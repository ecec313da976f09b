'use client'

import { Pencil, Plus, ScrollText, Send, Trash2 } from 'lucide-react'
import { parseAsString, useQueryStates } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card, Fact, Facts } from '@/app/components/card.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { FromFile } from '@/app/components/from-file.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useAction } from '@/app/data/action.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { ChannelView } from '@/lib/services/channels/view.ts'
import { AlertingCard } from './alerting.tsx'
import { ChannelDialog } from './channel-dialog.tsx'
import { DeliveryLog } from './delivery-log.tsx'
import { CHANNEL_STATUS } from './looks.ts'

const channelsQuery = { new: parseAsString, edit: parseAsString, log: parseAsString }

export function Channels(seeds: {
  channels: Seed<'GET /channels'>
  alerting: Seed<'GET /alerting'>
  kinds: Seed<'GET /channel-kinds'>
}): ReactNode {
  const [query, setQuery] = useQueryStates(channelsQuery, { history: 'push' })
  // Those that were failing when the page opened come first. One that fails later keeps its place.
  const failing = seeds.channels.value.items.filter(({ status }) => status === 'failing').map(({ name }) => name)
  const { items } = useLive(seeds.channels).data
  const channels = items.toSorted((a, b) => Number(failing.includes(b.name)) - Number(failing.includes(a.name)))
  const kinds = seeds.kinds.value.items
  const admin = useMay('admin')
  const edited = channels.find(({ name, origin }) => name === query.edit && origin === 'browser')
  const add = admin && (
    <Button variant="primary" icon={Plus} onClick={() => setQuery({ new: '1' })}>
      New channel
    </Button>
  )
  return (
    <>
      <PageHeader title="Channels" description="Where alerts are sent." actions={channels.length > 0 && add} />
      {channels.length === 0 && (
        <Card>
          <Empty icon={Send} title="Nobody is told of alerts yet" action={add}>
            Add a webhook, Slack, PagerDuty, Teams, email or Alertmanager. Until a rule says otherwise, alerts go to
            every channel.
          </Empty>
        </Card>
      )}
      {channels.map((channel) => (
        <ChannelCard
          key={channel.name}
          channel={channel}
          kindLabel={kinds.find(({ kind }) => kind === channel.kind)?.label ?? channel.kind}
          onEdit={() => setQuery({ edit: channel.name })}
          onLog={() => setQuery({ log: channel.name })}
        />
      ))}
      <AlertingCard seed={seeds.alerting} channels={channels} />
      {admin && (query.new || edited) && <ChannelDialog kinds={kinds} stored={edited} onClose={() => setQuery(null)} />}
      {query.log && <DeliveryLog name={query.log} onClose={() => setQuery(null)} />}
    </>
  )
}

function ChannelCard({
  channel,
  kindLabel,
  onEdit,
  onLog,
}: {
  channel: ChannelView
  kindLabel: string
  onEdit(): void
  onLog(): void
}): ReactNode {
  const { name, origin, target, problem, failingSince, lastSentAt } = channel
  const test = useAction('POST /channels/{name}/tests')
  const remove = useAction('DELETE /channels/{name}')
  const [removing, setRemoving] = useState(false)
  const admin = useMay('admin')
  return (
    <Card
      title={
        <span className="flex flex-wrap items-center gap-x-2.5">
          <span className="wrap-anywhere text-base">{name}</span>
          <StatusBadge look={CHANNEL_STATUS[channel.status]} />
        </span>
      }
      actions={
        <>
          {admin && (
            <Button size="sm" icon={Send} busy={test.isPending} onClick={() => test.mutate({ name })}>
              Send a test page
            </Button>
          )}
          <Button size="sm" icon={ScrollText} onClick={onLog}>
            Delivery log
          </Button>
          {origin === 'file' && <FromFile />}
          {origin === 'browser' && admin && (
            <>
              <Button size="sm" icon={Pencil} onClick={onEdit}>
                Edit
              </Button>
              <Button size="sm" icon={Trash2} onClick={() => setRemoving(true)}>
                Remove
              </Button>
            </>
          )}
        </>
      }
    >
      <div className="flex flex-col gap-3">
        <Facts>
          <Fact label={kindLabel}>
            <span className="font-mono text-xs">{target}</span>
          </Fact>
          <Fact label="Used by">{usersOf(channel)}</Fact>
          <Fact label="Last sent">{lastSentAt ? <RelativeTime at={lastSentAt} /> : 'Nothing yet'}</Fact>
        </Facts>
        {problem && (
          <Notice tone="critical" role={test.data && 'alert'} title={problem}>
            {failingSince && (
              <>
                The first failure was <RelativeTime at={failingSince} />.
              </>
            )}
          </Notice>
        )}
        {test.data?.state === 'sent' && !problem && (
          <Notice tone="good" role="status" title="The test was sent">
            Check that it reached a person.
          </Notice>
        )}
        <ErrorBox error={test.error} />
      </div>
      <ConfirmDialog
        open={removing}
        onClose={() => setRemoving(false)}
        title={`Remove ${name}?`}
        description="Nothing more is sent to it, not even what is still queued."
        confirm="Remove channel"
        danger
        action={remove}
        onConfirm={() => remove.mutate({ name })}
      />
    </Card>
  )
}

function usersOf({ rules, inDefaultRoute }: ChannelView): string {
  const named = rules.length > 6 ? formatCount(rules.length, 'rule') : rules.join(', ')
  return [inDefaultRoute && 'The default route', named].filter(Boolean).join(', ') || 'No rule, so it is sent nothing'
}
