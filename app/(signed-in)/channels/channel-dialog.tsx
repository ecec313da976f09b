'use client'

import { type ReactNode, useState } from 'react'
import { Dialog, FormFooter } from '@/app/components/dialog.tsx'
import { Checkbox, Field, Form, Input, Select, Textarea, textOf } from '@/app/components/form.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { useAction } from '@/app/data/action.ts'
import type { ChannelKindView, ChannelView } from '@/lib/services/channels/view.ts'

type Setting = ChannelKindView['fields'][number]

export function ChannelDialog({
  kinds,
  stored,
  onClose,
}: {
  kinds: ChannelKindView[]
  stored?: ChannelView
  onClose(): void
}): ReactNode {
  const [kind, setKind] = useState(stored?.kind ?? 'webhook')
  const save = useAction(stored ? 'PUT /channels/{name}' : 'POST /channels', onClose)
  const { about, fields: settings } = kinds.find((each) => each.kind === kind) as ChannelKindView

  function submit(data: FormData): void {
    // A stored secret is kept when it is left out, and removed by null.
    const typed = settings.map(({ key }) => [key, data.has(`remove.${key}`) ? null : textOf(data, `${kind}.${key}`)])
    save.mutate({ name: stored?.name ?? String(data.get('name')), [kind]: Object.fromEntries(typed) })
  }

  return (
    <Dialog open onClose={onClose} width="lg" title={stored ? `Edit ${stored.name}` : 'New channel'}>
      <Form error={save.error} onSubmit={submit}>
        <div className="flex flex-col items-start gap-2">
          {!stored && (
            <Segmented
              label="Kind of channel"
              value={kind}
              options={kinds.map(({ kind: value, label }) => ({ value, label }))}
              onChange={(next) => {
                save.reset()
                setKind(next)
              }}
            />
          )}
          <p className="text-muted">{about}</p>
        </div>
        {!stored && (
          <Field name="name" label="Name" hint="Rules refer to the channel by this.">
            <Input placeholder="on-call" />
          </Field>
        )}
        <div className="grid gap-4 sm:grid-cols-2">
          {settings.map((setting) => (
            <SettingField key={kind + setting.key} kind={kind} setting={setting} stored={stored} />
          ))}
        </div>
        <FormFooter action={save} onCancel={onClose}>
          Save channel
        </FormFooter>
      </Form>
    </Dialog>
  )
}

function SettingField({ kind, setting, stored }: { kind: string; setting: Setting; stored?: ChannelView }): ReactNode {
  const { key, label, control, optional, half, hint } = setting
  const hidden = stored?.secrets.includes(key)
  const defaultValue = [stored?.settings[key] ?? []].flat().join(', ')
  const placeholder = hidden ? 'Stored. Leave empty to keep it' : setting.placeholder
  return (
    <Field
      name={`${kind}.${key}`}
      label={label}
      optional={optional}
      hint={hint}
      className={half ? '' : 'sm:col-span-2'}
    >
      {Array.isArray(control) ? (
        <Select defaultValue={defaultValue}>
          {control.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      ) : control === 'lines' ? (
        <Textarea rows={2} className="font-mono text-xs" defaultValue={defaultValue} />
      ) : (
        <Input
          type={control ?? 'text'}
          autoComplete={control ? 'new-password' : 'off'}
          defaultValue={defaultValue}
          placeholder={placeholder}
        />
      )}
      {hidden && optional && <Checkbox name={`remove.${key}`} label={`Remove the stored ${label.toLowerCase()}`} />}
    </Field>
  )
}
