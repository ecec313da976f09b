'use client'

import { Pencil } from 'lucide-react'
import { parseAsBoolean, useQueryState } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card, Fact, Facts } from '@/app/components/card.tsx'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Checkbox, Field, Form, Input, textOf } from '@/app/components/form.tsx'
import { FromFile } from '@/app/components/from-file.tsx'
import { useAction } from '@/app/data/action.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useMay } from '@/app/data/summary.ts'
import type { AlertingView } from '@/lib/services/alerts/view.ts'
import type { ChannelView } from '@/lib/services/channels/view.ts'
import { RouteFields, routeWords } from './route-fields.tsx'

const HEARTBEAT =
  'Lagwise calls a URL of yours for as long as polling, evaluation and delivery work, so that another service can page you when the calls stop.'

export function AlertingCard({ seed, channels }: { seed: Seed<'GET /alerting'>; channels: ChannelView[] }): ReactNode {
  const { data } = useLive(seed, seed.input, { everyMs: false })
  const [editing, setEditing] = useQueryState('defaults', parseAsBoolean.withDefault(false))
  const { origin, notify, repeatEvery, reviewWithin, ownerFrom, heartbeat } = data
  const editable = useMay('admin') && origin === 'browser'
  const close = (): unknown => setEditing(null)
  return (
    <Card
      title="For every alert"
      actions={
        origin === 'file' ? (
          <FromFile />
        ) : (
          editable && (
            <Button size="sm" icon={Pencil} onClick={() => setEditing(true, { history: 'push' })}>
              Edit defaults
            </Button>
          )
        )
      }
    >
      <Facts>
        <Fact label="Default route">
          {Array.isArray(notify) && notify.length === 0 ? 'Nobody' : routeWords(notify, 'Every channel')}
        </Fact>
        <Fact label="Pages repeat">Every {repeatEvery}, until acknowledged</Fact>
        <Fact label="Dead letters">Warn again when one has been left for {reviewWithin}</Fact>
        {ownerFrom && <Fact label="Owner from">{ownerFrom}</Fact>}
        <Fact label="Heartbeat">
          {heartbeat ? `To ${heartbeat.host}, every ${heartbeat.every}` : 'Off: nobody is told if Lagwise itself stops'}
        </Fact>
      </Facts>
      <Dialog open={editing && editable} onClose={close} width="lg" title="For every alert">
        <AlertingForm stored={data} channels={channels.map(({ name }) => name)} onClose={close} />
      </Dialog>
    </Card>
  )
}

interface AlertingFormProps {
  stored: AlertingView
  channels: string[]
  onClose(): void
}

function AlertingForm({ stored, channels, onClose }: AlertingFormProps): ReactNode {
  const [route, setRoute] = useState(stored.notify)
  const [beating, setBeating] = useState(stored.heartbeat !== null)
  const save = useAction('PUT /alerting', onClose)

  function submit(data: FormData): void {
    save.mutate({
      notify: route ?? undefined,
      repeatEvery: textOf(data, 'repeatEvery'),
      reviewWithin: textOf(data, 'reviewWithin'),
      ownerFrom: textOf(data, 'ownerFrom'),
      heartbeat: beating ? { url: textOf(data, 'heartbeat.url'), every: textOf(data, 'heartbeat.every') } : undefined,
    })
  }

  return (
    <Form error={save.error} onSubmit={submit}>
      <div className="flex flex-col gap-1.5">
        <h3 className="font-medium">Default route</h3>
        <p className="text-faint text-xs">For flows with no rule, and rules that name no channel.</p>
        <RouteFields route={route} unset="Every channel" ifEmpty="Nobody" channels={channels} onChange={setRoute} />
      </div>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field name="repeatEvery" label="Repeat a page every" hint="Until someone acknowledges it.">
          <Input defaultValue={stored.repeatEvery} />
        </Field>
        <Field name="reviewWithin" label="Review dead letters within" hint="One left longer raises a warning.">
          <Input defaultValue={stored.reviewWithin} />
        </Field>
      </div>
      <Field
        name="ownerFrom"
        label="Take the owner from names"
        optional
        hint="A pattern over the name of a consumer group or queue, for flows whose rule gives no owner."
      >
        <Input placeholder="{project}-{app}" defaultValue={stored.ownerFrom ?? ''} />
      </Field>
      <Checkbox
        label="Send a heartbeat"
        hint={HEARTBEAT}
        checked={beating}
        onChange={({ target }) => setBeating(target.checked)}
      />
      {beating && (
        <div className="grid gap-4 sm:grid-cols-[1fr_7rem]">
          <Field name="heartbeat.url" label="Heartbeat URL">
            <Input inputMode="url" placeholder={stored.heartbeat ? 'Stored. Leave empty to keep it' : 'https://'} />
          </Field>
          <Field name="heartbeat.every" label="Beat every">
            <Input placeholder="1m" defaultValue={stored.heartbeat?.every} />
          </Field>
        </div>
      )}
      <FormFooter action={save} onCancel={onClose}>
        Save defaults
      </FormFooter>
    </Form>
  )
}
