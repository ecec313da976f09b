'use client'

import { clsx } from 'clsx'
import { RotateCcw } from 'lucide-react'
import Link from 'next/link'
import { useQueryStates } from 'nuqs'
import { Fragment, type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button } from '@/app/components/button.tsx'
import { HeldHeight } from '@/app/components/held-height.tsx'
import { Notice } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { SOURCE_KIND } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSettled } from '@/app/data/settled.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatRate } from '@/lib/lag/words.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import { SubjectAlerts } from '../../alerts/subject-alerts.tsx'
import { isActive, jobRefreshMs } from '../../jobs/looks.ts'
import { OpenCount } from '../open-count.tsx'
import { Causes } from './causes.tsx'
import { FirstInspection, InspectAgain } from './inspect.tsx'
import { CurrentJobs, JobHistory } from './jobs.tsx'
import { MessagePanel } from './message.tsx'
import { Messages } from './messages.tsx'
import { filtersOf, inboxQuery, messagesInput, type Selection, searchOf } from './query.ts'
import { RedriveDialog } from './redrive-dialog.tsx'

/** Each refresh of the DLQ itself puts a question to the broker. */
const DLQ_REFRESH_MS = 10_000

interface Seeds {
  dlq: Seed<'GET /dlqs/{id}'>
  causes: Seed<'GET /dlqs/{id}/causes'>
  messages: Seed<'GET /dlqs/{id}/messages'>
  jobs: Seed<'GET /dlqs/{id}/jobs'>
  alerts: Seed<'GET /alerts'>
}

export function Inbox({ seeds }: { seeds: Seeds }): ReactNode {
  const [query, setQuery] = useQueryStates(inboxQuery, { history: 'push' })
  const { data: dlq } = useLive(seeds.dlq, seeds.dlq.input, { everyMs: DLQ_REFRESH_MS })
  const { data: jobs } = useLive(seeds.jobs, seeds.jobs.input, { everyMs: (latest) => jobRefreshMs(latest?.items) })
  const search = useSettled(searchOf(query))
  const filters = filtersOf(query, search)
  const input = messagesInput(dlq.id, query, filters)
  // A search may read every body, so it runs when asked and not on a timer.
  const messages = useLive(seeds.messages, input, { everyMs: Object.keys(search).length > 0 ? false : undefined })
  const view = JSON.stringify([input, messages.outdated])
  const steady = useSteadyRows(messages.data.items, ({ id }) => id, view)
  const [toRedrive, setToRedrive] = useState<Selection | null>(null)
  const redrive = useMay('operator') ? setToRedrive : undefined
  const { scanned } = messages.data
  const scanning = jobs.items.some((job) => job.kind === 'scan' && isActive(job))

  return (
    <>
      <PageHeader
        title={dlq.name}
        back={{ href: '/dlqs', label: 'Dead letters' }}
        badge={
          <Explained tip={dlq.evidence}>
            <Badge>{SOURCE_KIND[dlq.kind]} DLQ</Badge>
          </Explained>
        }
        description={<Description dlq={dlq} />}
        actions={
          scanned &&
          redrive && (
            <>
              {!dlq.copy?.followed && <InspectAgain dlq={dlq} scanning={scanning} />}
              <Button variant="primary" icon={RotateCcw} disabled={!dlq.open} onClick={() => redrive({ all: true })}>
                Re-drive all
              </Button>
            </>
          )
        }
      />
      <div className="-mb-4">
        <HeldHeight held={steady.held}>
          <div className="flex flex-col *:mb-4">
            <CurrentJobs jobs={jobs.items} pinned={query.job} onUnpin={() => setQuery({ job: null })} />
            <SubjectAlerts seed={seeds.alerts} />
            <CopyNotices dlq={dlq} />
          </div>
        </HeldHeight>
      </div>
      <div className={clsx('grid items-start gap-4', query.message && 'xl:grid-cols-2')}>
        <div className={clsx('@container flex min-w-0 flex-col gap-4', query.message && 'max-xl:invisible')}>
          {scanned ? (
            <Causes
              seed={seeds.causes}
              held={steady.held}
              chosen={query.cause}
              onChoose={(cause) => setQuery({ cause, after: null })}
              onRedrive={redrive}
            />
          ) : (
            <FirstInspection dlq={dlq} scanning={scanning} />
          )}
          {scanned && (
            <Messages
              key={query.job}
              live={messages}
              steady={steady}
              filters={filters}
              query={query}
              setQuery={setQuery}
              onRedrive={redrive}
            />
          )}
          <JobHistory jobs={jobs.items} />
        </div>
        {query.message && (
          <MessagePanel
            dlqId={dlq.id}
            messageId={query.message}
            listed={steady.rows.map(({ id }) => id)}
            onShow={(message) => setQuery({ message }, { history: message ? 'replace' : 'push' })}
            onRedrive={redrive}
          />
        )}
      </div>
      {toRedrive && (
        <RedriveDialog
          dlq={dlq}
          select={toRedrive}
          onClose={() => setToRedrive(null)}
          onStarted={(job) => {
            setToRedrive(null)
            void setQuery({ job, message: null }, { scroll: true })
          }}
        />
      )}
    </>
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

function CopyNotices({ dlq: { copy, access } }: { dlq: DlqDetailView }): ReactNode {
  if (!copy) return null
  return (
    <>
      {copy.partial && (
        <Notice tone="warning" title="Only part of this DLQ is shown">
          {copy.partial}
        </Notice>
      )}
      {access.mode === 'unreachable' && (
        <Notice tone="unknown" title="This is Lagwise's last copy: the broker is not answering">
          {access.reason}
        </Notice>
      )}
    </>
  )
}
