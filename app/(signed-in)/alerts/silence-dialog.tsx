'use client'

import { useQueryState } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Field, Form, Input, Select } from '@/app/components/form.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { TimeInput } from '@/app/components/time-input.tsx'
import { useAction } from '@/app/data/action.ts'
import { useRoute } from '@/app/data/live.ts'
import { useSettled } from '@/app/data/settled.ts'
import { filledIn } from '@/app/data/typed.ts'
import { useZone } from '@/app/data/zone.tsx'
import { ALERT_KINDS, type AlertKind } from '@/lib/alerts/alert.ts'
import type { SilenceMatch } from '@/lib/config/silence.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { AlertView } from '@/lib/services/alerts/view.ts'
import { MatchFields } from '../rules/match-fields.tsx'
import { ALERT_KIND, alertLook } from './looks.ts'

const DURATIONS = ['30m', '2h', '1d', '1w'].map((value) => ({ value, label: value }))
const PREVIEWED = 4

function scopesOf({ flowId, dlqId, source, kind, rule }: AlertView): { label: string; match: SilenceMatch }[] {
  if (!flowId && !dlqId) return [{ label: 'This alert', match: { source, kind } }]
  const subject = flowId ? { flowId } : { dlqId: dlqId ?? '' }
  return [
    { label: flowId ? 'This flow' : 'This DLQ', match: subject },
    ...(flowId ? [{ label: 'This alert', match: { ...subject, kind } }] : []),
    ...(rule ? [{ label: 'Its rule', match: { rule } }] : []),
  ]
}

export const NEW_SILENCE = 'new'

/** The id of the alert that is being silenced, or `NEW_SILENCE`. */
export function useSilencing(): [string | null, (id: string | null) => unknown] {
  return useQueryState('silence', { history: 'push' })
}

interface AlertSilenceProps {
  id: string
  /** The alerts on the page. A link may name another. */
  listed: AlertView[]
  onClose(): void
}

export function AlertSilenceDialog({ id, listed, onClose }: AlertSilenceProps): ReactNode {
  // Held from the opening, so that an alert that resolves meanwhile does not take what was typed with it.
  const [known] = useState(listed.find((alert) => alert.id === id))
  const { data: alert = known, error } = useRoute('GET /alerts/{id}', { id }, { enabled: !known, everyMs: false })
  if (alert) return <SilenceDialog alert={alert} onClose={onClose} />
  return (
    <Dialog open={error !== null} onClose={onClose} title="Silence">
      <ErrorBox error={error} />
    </Dialog>
  )
}

export function SilenceDialog({ alert, onClose }: { alert?: AlertView; onClose(): void }): ReactNode {
  const scopes = alert ? scopesOf(alert) : []
  const [scope, setScope] = useState(0)
  const [custom, setCustom] = useState<SilenceMatch>(alert?.names ?? {})
  const [duration, setDuration] = useState('2h')
  const [startsAt, setStartsAt] = useState<Date | null>(null)
  const match = scopes[scope]?.match ?? filledIn(custom)
  const create = useAction('POST /silences', onClose)
  const zone = useZone().name
  return (
    <Dialog
      open
      onClose={onClose}
      width="lg"
      title={alert ? `Silence ${alert.name}` : 'New silence'}
      description="Nothing new is sent while it lasts. The alerts are still evaluated and shown."
    >
      <Form
        error={create.error}
        onSubmit={(data) =>
          create.mutate({
            match,
            duration,
            startsAt: scopes[scope] ? undefined : startsAt?.toISOString(),
            reason: String(data.get('reason')),
          })
        }
      >
        {alert && (
          <div>
            <Segmented<number>
              label="What to silence"
              value={scope}
              options={[...scopes, { label: 'Other' }].map(({ label }, value) => ({ value, label }))}
              onChange={setScope}
            />
          </div>
        )}
        {scope === scopes.length && (
          <>
            <MatchFields match={custom} onChange={setCustom} />
            <div className="grid grid-cols-2 gap-3">
              <Field name="match.rule" label="Rule">
                <Input
                  placeholder="Any"
                  value={custom.rule ?? ''}
                  onChange={({ target }) => setCustom({ ...custom, rule: target.value })}
                />
              </Field>
              <Field name="match.kind" label="Kind of alert">
                <Select
                  value={custom.kind ?? ''}
                  onChange={({ target }) => setCustom({ ...custom, kind: target.value as AlertKind })}
                >
                  <option value="">Any</option>
                  {ALERT_KINDS.map((kind) => (
                    <option key={kind} value={kind}>
                      {ALERT_KIND[kind]}
                    </option>
                  ))}
                </Select>
              </Field>
            </div>
          </>
        )}
        <Matches match={match} />
        <div className="grid gap-3 sm:grid-cols-2">
          <Field name="duration" label="For">
            <div className="flex gap-2">
              <Input className="w-0 grow" value={duration} onChange={({ target }) => setDuration(target.value)} />
              <Segmented<string> label="Usual lengths" value={duration} options={DURATIONS} onChange={setDuration} />
            </div>
          </Field>
          {scope === scopes.length && (
            <Field name="startsAt" label={`From (${zone})`} optional>
              <TimeInput value={startsAt} onChange={setStartsAt} />
            </Field>
          )}
        </div>
        <Field name="reason" label="Reason">
          <Input placeholder="For whoever is on call next" maxLength={500} />
        </Field>
        <FormFooter action={create} onCancel={onClose}>
          Start the silence
        </FormFooter>
      </Form>
    </Dialog>
  )
}

function Matches({ match }: { match: SilenceMatch }): ReactNode {
  const settled = useSettled(match)
  const enabled = Object.keys(settled).length > 0
  const { data, error } = useRoute('POST /silence-previews', { match: settled, limit: PREVIEWED }, { enabled })
  const preview = enabled && !error ? data : undefined
  const reach = preview && !settled.dlqId ? `reaches ${formatCount(preview.flows, 'flow')}, and ` : ''
  return (
    <div role="status" className="flex min-h-24 flex-col gap-1.5 rounded-lg border bg-canvas px-3 py-2.5">
      <p className="font-medium">
        {preview
          ? `It ${reach}mutes ${formatCount(preview.total, 'open alert')}`
          : (error?.message ?? (!enabled && 'Fill in a name to see what it would mute. * stands for any text.'))}
      </p>
      {preview?.items.map((alert) => (
        <p key={alert.id} className="flex gap-2 text-muted">
          <StatusBadge look={alertLook(alert)} plain />
          <span className="truncate">
            {ALERT_KIND[alert.kind]}: {alert.name}
          </span>
        </p>
      ))}
      {preview && preview.total > PREVIEWED && <p className="text-faint">and {preview.total - PREVIEWED} more</p>}
    </div>
  )
}
