'use client'

import { Trash2 } from 'lucide-react'
import Link from 'next/link'
import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { Checkbox, Field, Form, Input, Textarea } from '@/app/components/form.tsx'
import { FromFile } from '@/app/components/from-file.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { useAction } from '@/app/data/action.ts'
import { useSettled } from '@/app/data/settled.ts'
import { useMay } from '@/app/data/summary.ts'
import type { RuleView } from '@/lib/services/rules/view.ts'
import { RouteFields } from '../channels/route-fields.tsx'
import { type Draft, ruleOf, type TextName } from './draft.ts'
import { MatchFields } from './match-fields.tsx'
import { QuietWindows } from './quiet-windows.tsx'
import { Trial } from './trial.tsx'

interface RuleEditorProps {
  initial: Draft
  stored?: RuleView
  channels: string[]
}

export function RuleEditor({ initial, stored, channels }: RuleEditorProps): ReactNode {
  const router = useRouter()
  const [draft, setDraft] = useState(initial)
  const [deleting, setDeleting] = useState(false)
  const leave = (): void => router.push('/rules')
  const save = useAction(stored ? 'PUT /rules/{name}' : 'POST /rules', leave)
  const remove = useAction('DELETE /rules/{name}', leave)
  const editable = useMay('admin') && stored?.origin !== 'file'
  const settled = useSettled(ruleOf(draft), 300)
  return (
    <>
      <PageHeader
        title={stored?.name ?? 'New rule'}
        back={{ href: '/rules', label: 'Rules' }}
        badge={stored?.origin === 'file' && <FromFile />}
        actions={
          stored &&
          editable && (
            <Button icon={Trash2} onClick={() => setDeleting(true)}>
              Delete
            </Button>
          )
        }
      />
      {stored?.ties.slice(0, 3).map((tie) => (
        <Notice key={tie} tone="warning">
          {tie}
        </Notice>
      ))}
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,25rem)_minmax(0,1fr)]">
        <Card>
          <Form error={save.error} onSubmit={() => save.mutate(ruleOf(draft))}>
            <fieldset disabled={!editable} className="flex min-w-0 flex-col gap-4">
              <RuleFields
                draft={draft}
                initial={initial}
                named={stored !== undefined}
                channels={channels}
                set={(change) => setDraft({ ...draft, ...change })}
              />
            </fieldset>
            <ErrorBox error={save.error} />
            {editable && (
              <div className="flex gap-2 border-t pt-4">
                <Button type="submit" variant="primary" busy={save.isPending || save.isSuccess}>
                  Save rule
                </Button>
                <ButtonLink href="/rules">Cancel</ButtonLink>
              </div>
            )}
          </Form>
        </Card>
        <Trial rule={settled} storedName={stored?.name} />
      </div>
      <ConfirmDialog
        open={deleting}
        onClose={() => setDeleting(false)}
        title={`Delete ${draft.name}?`}
        description="Its flows lose their SLA and its alerts resolve, unless another rule covers them."
        confirm="Delete rule"
        danger
        action={remove}
        onConfirm={() => remove.mutate({ name: draft.name })}
      />
    </>
  )
}

interface RuleFieldsProps extends Pick<RuleEditorProps, 'initial' | 'channels'> {
  draft: Draft
  named: boolean
  set(change: Partial<Draft>): void
}

function RuleFields({ draft, initial, named, channels, set }: RuleFieldsProps): ReactNode {
  const bind = (name: TextName): { value: string; onChange(event: { target: { value: string } }): void } => ({
    value: draft[name],
    onChange: ({ target }) => set({ [name]: target.value }),
  })
  const uses = (...names: TextName[]): boolean => names.some((name) => initial[name] !== '')
  return (
    <>
      <div className="grid grid-cols-2 gap-3">
        <Field name="name" label="Name">
          <Input placeholder="checkout" disabled={named} {...bind('name')} />
        </Field>
        <Field name="sla" label="SLA" hint="The longest wait">
          <Input className="font-semibold" {...bind('sla')} />
        </Field>
      </div>
      <Part title="Flows" hint="All that you fill in must match, and * stands for any text.">
        <MatchFields match={draft.match} onChange={(match) => set({ match })} />
      </Part>
      <Part title="Notify">
        {channels.length > 0 ? (
          <RouteFields
            route={draft.notify}
            unset="Default route"
            channels={channels}
            onChange={(notify) => set({ notify })}
          />
        ) : (
          <Notice tone="warning">
            Nobody will be told until you{' '}
            <Link href="/channels?new=1" target="_blank" className="link">
              add a channel
            </Link>
            .
          </Notice>
        )}
        <Checkbox
          label="Shadow"
          hint="Record its alerts and send none, to try it out."
          checked={draft.shadow}
          onChange={({ target }) => set({ shadow: target.checked })}
        />
      </Part>
      <div className="flex flex-col gap-2 border-t pt-3">
        <Disclosure summary="Owner, runbook and labels" open={uses('owner', 'runbook', 'labels')}>
          <Field name="owner" label="Owner">
            <Input placeholder="payments team" {...bind('owner')} />
          </Field>
          <Field name="runbook" label="Runbook" hint="Every notification links to it.">
            <Input inputMode="url" placeholder="https://" {...bind('runbook')} />
          </Field>
          <Field name="labels" label="Labels" hint="One on each line. They go out with its alerts." className="pb-2">
            <Textarea rows={2} placeholder="tier=1" {...bind('labels')} />
          </Field>
        </Disclosure>
        <Disclosure summary="Quiet windows" open={initial.quiet.length > 0}>
          <QuietWindows windows={draft.quiet} onChange={(quiet) => set({ quiet })} />
        </Disclosure>
        <Disclosure summary="Further warnings" open={uses('silentAfter', 'reviewWithin')}>
          <Field name="silentAfter" label="Nothing has arrived for" hint="Catches a producer that has stopped.">
            <Input placeholder="30m" {...bind('silentAfter')} />
          </Field>
          <Field name="reviewWithin" label="A dead letter has been left for" className="pb-2">
            <Input placeholder="As for every alert" {...bind('reviewWithin')} />
          </Field>
        </Disclosure>
        <Disclosure summary="Kafka commits" open={initial.commitsLastOffset}>
          <Checkbox
            label="Consumers commit the last offset, not the next"
            hint="Such a client always trails by one. A message beyond that still counts."
            checked={draft.commitsLastOffset}
            onChange={({ target }) => set({ commitsLastOffset: target.checked })}
          />
        </Disclosure>
        <Disclosure summary="Capacity advice" open={uses('processingTime', 'downstreamLimit', 'utilisation')}>
          <Field name="processingTime" label="Time for each message" hint="For one consumer, if you know it.">
            <Input placeholder="50ms" {...bind('processingTime')} />
          </Field>
          <Field name="downstreamLimit" label="Most consumers" hint="As many as whatever they call can bear.">
            <Input type="number" min={1} {...bind('downstreamLimit')} />
          </Field>
          <Field
            name="utilisation"
            label="Target utilisation"
            hint="The share of their time to be busy. Lower leaves more room for spikes."
          >
            <Input type="number" min={0.05} max={1} step={0.01} placeholder="0.7" {...bind('utilisation')} />
          </Field>
        </Disclosure>
      </div>
    </>
  )
}

function Part({ title, hint, children }: { title: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col gap-3 border-t pt-3">
      <div>
        <h2 className="font-semibold">{title}</h2>
        {hint && <p className="text-faint text-xs leading-5">{hint}</p>}
      </div>
      {children}
    </div>
  )
}
