'use client'

import { BellOff, CalendarClock, CircleMinus } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { StatusBadge, type StatusLook } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useAction } from '@/app/data/action.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { useMay } from '@/app/data/summary.ts'
import type { SilenceView } from '@/lib/services/silences/view.ts'
import { MatchWords } from '../rules/match-fields.tsx'
import { type AlertsQuery, PAGE_SIZE, silencesInput } from './query.ts'

const STATES: Record<SilenceView['state'], StatusLook> = {
  active: { word: 'Active', tone: 'info', icon: BellOff },
  scheduled: { word: 'Scheduled', tone: 'neutral', icon: CalendarClock },
  ended: { word: 'Ended', tone: 'neutral', icon: CircleMinus },
}

interface SilencesProps {
  seed: Seed<'GET /silences'>
  query: AlertsQuery
  onPage(page: number): void
}

export function Silences({ seed, query, onPage }: SilencesProps): ReactNode {
  const { data, outdated } = useLive(seed, silencesInput(query))
  const { rows, holdProps } = useSteadyRows(data.items, ({ id }) => id, `${query.page} ${outdated}`)
  return (
    <>
      {rows.length === 0 ? (
        <Empty icon={BellOff} title="No silences">
          A silence holds back notifications for a set time, during a migration, say. For the same hours every day, give
          the rule a quiet window.
        </Empty>
      ) : (
        <ul aria-label="Silences" className="divide-y" {...holdProps}>
          {rows.map((silence) => (
            <Silence key={silence.id} silence={silence} />
          ))}
        </ul>
      )}
      <Pager page={query.page} size={PAGE_SIZE} total={data.total} onPage={onPage} />
    </>
  )
}

function Silence({ silence }: { silence: SilenceView }): ReactNode {
  const { id, state, reason, author, startsAt, endsAt } = silence
  const { flowId, dlqId, ...names } = silence.match
  const [ending, setEnding] = useState(false)
  const end = useAction('DELETE /silences/{id}', () => setEnding(false))
  const operator = useMay('operator')
  return (
    <li className="flex items-start gap-x-4 gap-y-2 px-4 py-3 max-md:flex-col">
      <div className="flex shrink-0 md:w-24">
        <StatusBadge look={STATES[state]} />
      </div>
      <div className="wrap-anywhere flex min-w-0 grow flex-col gap-0.5">
        <p className="font-semibold">{reason}</p>
        <p>
          {(flowId || dlqId) && (
            <Link href={flowId ? `/flows/${flowId}` : `/dlqs/${dlqId}`} prefetch={false} className="link mr-2">
              {silence.subjectName ?? (flowId ? 'A flow that is gone' : 'A DLQ that is gone')}
            </Link>
          )}
          {Object.keys(names).length > 0 && <MatchWords match={names} />}
        </p>
        <p className="text-faint text-xs leading-5">
          By {author} · {state === 'scheduled' ? 'starts' : 'started'} <RelativeTime at={startsAt} /> ·{' '}
          {state === 'ended' ? 'ended' : 'ends'} <RelativeTime at={endsAt} />
        </p>
      </div>
      {operator && state !== 'ended' && (
        <Button size="sm" onClick={() => setEnding(true)}>
          End now
        </Button>
      )}
      <ConfirmDialog
        open={ending}
        onClose={() => setEnding(false)}
        title="End this silence?"
        description="Whatever it is holding back is sent, and may page someone."
        confirm="End the silence"
        action={end}
        onConfirm={() => end.mutate({ id })}
      />
    </li>
  )
}
