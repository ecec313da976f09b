'use client'

import { clsx } from 'clsx'
import { ArrowRight, BellOff, BookOpen, Check, History, Info, Undo2 } from 'lucide-react'
import Link from 'next/link'
import { useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button } from '@/app/components/button.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useAction } from '@/app/data/action.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { useMay, useSummary } from '@/app/data/summary.ts'
import type { AlertView } from '@/lib/services/alerts/view.ts'
import { DELIVERY_STATE } from '../channels/looks.ts'
import { AlertDialog } from './alert-dialog.tsx'
import { HistoryStrip } from './history-strip.tsx'
import {
  ALERT_KIND,
  alertLook,
  type Incident,
  incidentHref,
  incidentKey,
  isAcknowledgeable,
  rowsOf,
  subjectHref,
} from './looks.ts'
import { AlertSilenceDialog, NEW_SILENCE, useSilencing } from './silence-dialog.tsx'

interface AlertListProps {
  alerts: AlertView[]
  /** A change of this lets the rows reorder at once. */
  view?: string
  /** On the page of the flow or DLQ itself, which already gives the diagnosis. */
  onSubject?: boolean
  /** On the incident's own page. */
  onIncident?: boolean
  empty?: ReactNode
}

export function AlertList({ alerts, view, onSubject, onIncident, empty }: AlertListProps): ReactNode {
  const { rows, hasLeft, holdProps } = useSteadyRows(rowsOf(alerts), ([first]) => incidentKey(first), view)
  const [shown, show] = useQueryState('alert', { history: 'push' })
  const [toSilence, setToSilence] = useSilencing()
  return (
    <>
      {rows.length === 0 && empty}
      {rows.length > 0 && (
        <ul
          aria-label="Alerts"
          className={clsx('divide-y', onSubject && 'overflow-clip rounded-lg border bg-surface')}
          {...holdProps}
        >
          {rows.map((incident) => (
            <li
              key={incidentKey(incident[0])}
              className={clsx('relative px-4 py-3', !onSubject && 'hover:bg-sunken/70')}
            >
              <IncidentRow incident={incident} left={hasLeft(incident)} onSubject={onSubject} onIncident={onIncident}>
                <Actions alert={incident[0]} onSilence={setToSilence} onShow={show} />
              </IncidentRow>
            </li>
          ))}
        </ul>
      )}
      {toSilence && toSilence !== NEW_SILENCE && (
        <AlertSilenceDialog key={toSilence} id={toSilence} listed={alerts} onClose={() => setToSilence(null)} />
      )}
      {shown && <AlertDialog id={shown} onClose={() => show(null)} />}
    </>
  )
}

interface IncidentRowProps {
  incident: Incident
  left: boolean
  onSubject?: boolean
  onIncident?: boolean
  children: ReactNode
}

function IncidentRow({
  incident: [alert, ...others],
  left,
  onSubject,
  onIncident,
  children,
}: IncidentRowProps): ReactNode {
  const { title, reason, diagnosis, state } = alert
  const incident = onIncident ? null : incidentHref(alert)
  const diagnosed = (!onSubject || onIncident) && state !== 'resolved' ? diagnosis : null
  return (
    <div className="flex gap-x-4 gap-y-2 max-md:flex-col">
      <div className="flex shrink-0 items-start md:w-26">
        {left ? <Badge>No longer listed</Badge> : <StatusBadge look={alertLook(alert)} />}
      </div>
      <div className="wrap-anywhere flex min-w-0 grow flex-col gap-0.5">
        {onSubject ? (
          <p className="line-clamp-2 font-semibold">{title}</p>
        ) : (
          <Link
            data-row
            href={(state === 'resolved' && incident) || subjectHref(alert)}
            prefetch={false}
            className="scroll-my-24 self-start rounded-xs font-semibold text-base after:absolute after:inset-0"
          >
            {title}
          </Link>
        )}
        <p className="text-muted empty:hidden">
          {!diagnosed && onSubject && reason === diagnosis?.summary ? '' : reason}
          {diagnosed && diagnosed.summary !== reason && ` ${diagnosed.summary}`}
        </p>
        {diagnosed?.nextStep && (
          <p className="flex gap-1.5">
            <ArrowRight className="mt-0.75 size-3.5 shrink-0 text-faint" />
            {diagnosed.nextStep}
          </p>
        )}
        <Particulars alert={alert} others={others} incident={incident} />
      </div>
      <div
        className={clsx(
          'flex shrink-0 flex-wrap items-center justify-between gap-2.5 md:flex-col md:items-end md:justify-start',
          left && 'invisible',
        )}
      >
        {children}
        <HistoryStrip alert={alert} />
      </div>
    </div>
  )
}

interface ParticularsProps {
  alert: AlertView
  others: AlertView[]
  /** Where its incident's page is. */
  incident: string | null
}

function Particulars({ alert, others, incident }: ParticularsProps): ReactNode {
  const { since, resolvedAt, source, rule, owner, runbook, muted, acknowledged, deliveries, state } = alert
  return (
    <div className="mt-0.5 flex flex-wrap items-center gap-x-3 gap-y-1 text-faint text-xs leading-5">
      <span>
        {resolvedAt ? 'Ended' : 'Began'} <RelativeTime at={resolvedAt ?? since} />
      </span>
      <span>{source}</span>
      {rule && (
        <Link href={`/rules?${new URLSearchParams({ edit: rule })}`} prefetch={false} className="link relative">
          Rule {rule}
        </Link>
      )}
      {owner && <span>Owner {owner}</span>}
      {runbook && (
        <a href={runbook} target="_blank" rel="noreferrer" className="link relative inline-flex items-center gap-1">
          <BookOpen className="size-3.5" /> Runbook
        </a>
      )}
      {incident && (
        <Link href={incident} prefetch={false} className="link relative inline-flex items-center gap-1">
          <History className="size-3.5" /> Incident
        </Link>
      )}
      {others.length > 0 && <span>Also: {[...new Set(others.map(({ kind }) => ALERT_KIND[kind]))].join(', ')}</span>}
      {deliveries.map(({ channel, state, detail }) => (
        <Explained key={channel} tip={detail ?? DELIVERY_STATE[state].word} className="flex max-w-full">
          <StatusBadge plain look={{ ...DELIVERY_STATE[state], word: `${DELIVERY_STATE[state].verb} ${channel}` }} />
        </Explained>
      ))}
      {state === 'firing' && !muted && deliveries.length === 0 && <Unsent />}
      {acknowledged && (
        <Badge plain tone="info" icon={Check}>
          Acknowledged by {acknowledged.by}
        </Badge>
      )}
      {muted && (
        <span className="flex gap-1.5 font-medium text-muted">
          <BellOff className="mt-0.75 size-3.5 shrink-0" />
          {muted.by === 'silence' ? (
            <Link href="/alerts?view=silences" prefetch={false} className="link relative">
              {muted.reason}
            </Link>
          ) : (
            muted.reason
          )}
        </span>
      )}
    </div>
  )
}

function Unsent(): ReactNode {
  if (useSummary().channels > 0) return <span>Not sent so far</span>
  return (
    <Link href="/channels" prefetch={false} className="link relative">
      Nobody was told: there is no channel
    </Link>
  )
}

interface ActionsProps {
  alert: AlertView
  onSilence(id: string): void
  onShow(id: string): void
}

function Actions({ alert, onSilence, onShow }: ActionsProps): ReactNode {
  const { id, acknowledged, muted, state } = alert
  const toggle = useAction(acknowledged ? 'DELETE /alerts/{id}/acknowledged' : 'PUT /alerts/{id}/acknowledged')
  const operator = useMay('operator', alert.names)
  return (
    <>
      <div className="relative flex gap-2">
        {operator && isAcknowledgeable(alert) && (
          <Button
            size="sm"
            variant={acknowledged ? 'ghost' : 'secondary'}
            icon={acknowledged ? Undo2 : Check}
            busy={toggle.isPending}
            onClick={() => toggle.mutate({ id })}
          >
            {acknowledged ? 'Take back' : 'Acknowledge'}
          </Button>
        )}
        {operator && state !== 'resolved' && muted?.by !== 'silence' && (
          <Button size="sm" icon={BellOff} onClick={() => onSilence(id)}>
            Silence
          </Button>
        )}
        <Button size="sm" variant="ghost" icon={Info} aria-label="Details of this alert" onClick={() => onShow(id)} />
      </div>
      <div className="empty:hidden max-md:order-last max-md:basis-full md:max-w-64">
        <ErrorBox error={toggle.error} />
      </div>
    </>
  )
}
