'use client'

import { clsx } from 'clsx'
import { RotateCcw } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { HeldHeight } from '@/app/components/held-height.tsx'
import { Notice } from '@/app/components/notice.tsx'
import { useRefuses } from '@/app/data/brokers.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSettled } from '@/app/data/settled.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { ApiError } from '@/lib/api/client.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import { SubjectAlerts } from '../../alerts/subject-alerts.tsx'
import { isActive, jobRefreshMs } from '../../jobs/looks.ts'
import { ReadOnlyNotice } from '../../jobs/read-only.tsx'
import { Causes } from './causes.tsx'
import { DiscardDialog } from './discard-dialog.tsx'
import { DismissButton } from './dismiss.tsx'
import { DlqHeader } from './header.tsx'
import { FirstInspection, InspectAgain } from './inspect.tsx'
import { CurrentJobs, JobHistory } from './jobs.tsx'
import { LinkedPreview } from './linked-preview.tsx'
import { MessagePanel } from './message.tsx'
import { Messages } from './messages.tsx'
import type { JobDialogProps } from './preview-dialog.tsx'
import { filtersOf, type Intent, inboxQuery, messagesInput, type Selection, searchOf, UNMADE } from './query.ts'
import { RedriveDialog } from './redrive-dialog.tsx'
import { useDlq } from './use-dlq.ts'

export interface Seeds {
  dlq: Seed<'GET /dlqs/{id}'>
  causes: Seed<'GET /dlqs/{id}/causes'>
  messages: Seed<'GET /dlqs/{id}/messages'>
  jobs: Seed<'GET /dlqs/{id}/jobs'>
  alerts: Seed<'GET /alerts'>
}

export function Inbox({ seeds }: { seeds: Seeds }): ReactNode {
  const [query, setQuery] = useQueryStates(inboxQuery, { history: 'push' })
  const dlq = useDlq(seeds.dlq)
  const { data: jobs } = useLive(seeds.jobs, seeds.jobs.input, {
    everyMs: (latest) => jobRefreshMs(latest?.items),
    throughPause: true,
  })
  const search = useSettled(searchOf(query))
  const filters = filtersOf(query, search)
  const input = messagesInput(dlq.id, query, filters)
  // A search may read every body, so it runs when asked and not on a timer.
  const messages = useLive(seeds.messages, input, { everyMs: Object.keys(search).length > 0 ? false : undefined })
  const view = JSON.stringify([input, messages.outdated])
  const steady = useSteadyRows(messages.data.items, ({ id }) => id, view)
  const [intent, setIntent] = useState<Intent | null>(null)
  function ask(asked: Intent): void {
    setIntent(asked)
    void setQuery({ preview: UNMADE })
  }
  const redrive = (select: Selection): void => ask({ kind: 'redrive', select })
  const dialog: JobDialogProps = {
    dlq,
    onPreviewed: (preview) => setQuery({ preview }, { history: 'replace' }),
    onClose() {
      setIntent(null)
      void setQuery({ preview: null }, { history: 'replace' })
    },
    onStarted(job) {
      setIntent(null)
      void setQuery({ job, message: null, preview: null }, { scroll: true, history: 'replace' })
    },
  }
  const readOnly = useRefuses(dlq.source)('redrive')
  const { scanned } = messages.data
  const scanning = jobs.items.some((job) => job.kind === 'scan' && isActive(job))

  return (
    <>
      <DlqHeader dlq={dlq}>
        <DismissButton dlq={dlq} />
        {scanned && (
          <>
            {!dlq.copy?.followed && <InspectAgain dlq={dlq} scanning={scanning} />}
            <Button
              variant="primary"
              icon={RotateCcw}
              disabled={readOnly || (dlq.open === 0 && dlq.copy?.open === 0)}
              onClick={() => redrive({ all: true })}
            >
              Re-drive all
            </Button>
          </>
        )}
      </DlqHeader>
      <div className="-mb-4">
        <HeldHeight held={steady.held}>
          <div className="flex flex-col *:mb-4">
            <CurrentJobs jobs={jobs.items} pinned={query.job} onUnpin={() => setQuery({ job: null })} />
            <SubjectAlerts seed={seeds.alerts} />
            <ReadOnlyNotice source={dlq.source} job="redrive" />
            <CopyNotices dlq={dlq} />
            {messages.error instanceof ApiError && messages.error.problem.code === 'not-found' && (
              <Notice tone="unknown" title="This DLQ is gone">
                It has been deleted or dismissed. This page shows what it last held.
              </Notice>
            )}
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
              onRedrive={readOnly ? undefined : redrive}
            />
          ) : (
            <FirstInspection dlq={dlq} scanning={scanning} />
          )}
          {scanned && (
            <Messages
              key={query.job}
              dlq={dlq}
              live={messages}
              steady={steady}
              filters={filters}
              query={query}
              setQuery={setQuery}
              onAsk={ask}
            />
          )}
          <JobHistory jobs={jobs.items} />
        </div>
        {query.message && (
          <MessagePanel
            dlq={dlq}
            messageId={query.message}
            listed={steady.rows.map(({ id }) => id)}
            onShow={(message) => setQuery({ message }, { history: message ? 'replace' : 'push' })}
            onAsk={ask}
          />
        )}
      </div>
      {query.preview && intent?.kind === 'redrive' && (
        <RedriveDialog {...dialog} select={intent.select} toEdit={intent.toEdit} />
      )}
      {query.preview && intent?.kind === 'discard' && <DiscardDialog {...dialog} select={intent.select} />}
      {query.preview && query.preview !== UNMADE && !intent && <LinkedPreview {...dialog} jobId={query.preview} />}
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
