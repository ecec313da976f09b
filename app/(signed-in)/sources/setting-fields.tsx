'use client'

import { type ReactNode, useState } from 'react'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { Checkbox, Field, Input, Select, Textarea } from '@/app/components/form.tsx'
import type { ChoiceField, FormField, TextField, TlsField } from '@/lib/api/published.ts'

type Stored = Record<string, unknown> | undefined

interface SettingProps<Described> {
  /** Of the setting, in the request. */
  path: string
  field: Described
  /** The stored settings that it stands among, with no secret. */
  stored: Stored
}

const SECRET_AGAIN = 'Enter it again: a stored secret is never shown, nor sent to a new address.'
const WHOLE_LINE = 'sm:col-span-2'
const PEM = 'font-mono text-xs'

/** A kind of broker's form, as cells of a grid of two columns. */
export function SettingFields({
  path,
  fields,
  stored,
}: {
  path: string
  fields: FormField[]
  stored: Stored
}): ReactNode {
  return fields.map((field) => {
    const shared = { path: `${path}.${field.key}`, stored }
    if (field.control === 'tls') return <TlsSetting key={field.key} field={field} {...shared} />
    if (field.control === 'choice') return <ChoiceSetting key={field.key} field={field} {...shared} />
    return <TextSetting key={field.key} field={field} {...shared} />
  })
}

function TextSetting({ path, field, stored }: SettingProps<TextField>): ReactNode {
  const { control, key, label, optional, half, placeholder, hint } = field
  const secret = control === 'password'
  const value = stored?.[key] ?? []
  const parts = control === 'pairs' ? Object.entries(value).map((pair) => pair.join('=')) : [value].flat()
  return (
    <Field
      name={path}
      label={label}
      optional={optional}
      hint={secret && stored ? SECRET_AGAIN : hint}
      className={half ? '' : WHOLE_LINE}
    >
      <Input
        type={secret ? 'password' : 'text'}
        inputMode={control === 'url' ? 'url' : undefined}
        autoComplete={secret ? 'new-password' : 'off'}
        defaultValue={parts.join(', ')}
        placeholder={placeholder}
      />
    </Field>
  )
}

function ChoiceSetting({ path, field: { key, by, label, choices }, stored }: SettingProps<ChoiceField>): ReactNode {
  const own = stored?.[key] as Stored
  const [chosen, choose] = useState(String(own?.[by] ?? choices[0]?.value))
  return (
    <>
      <Field name={`${path}.${by}`} label={label} className={WHOLE_LINE}>
        <Select value={chosen} onChange={(event) => choose(event.target.value)}>
          {choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </Select>
      </Field>
      <SettingFields path={path} fields={choices.find(({ value }) => value === chosen)?.fields ?? []} stored={own} />
    </>
  )
}

function TlsSetting({ path, field: { key, toggle }, stored }: SettingProps<TlsField>): ReactNode {
  const [on, setOn] = useState(!toggle || Boolean(stored?.[key]))
  const { ca, cert } = (stored?.[key] || {}) as { ca?: string; cert?: string }
  return (
    <div className={`flex min-w-0 flex-col gap-4 ${WHOLE_LINE}`}>
      {toggle && <Checkbox name={path} label={toggle} checked={on} onChange={(event) => setOn(event.target.checked)} />}
      {on && (
        <Disclosure summary="Private CA or client certificate" open={Boolean(ca || cert)}>
          <Field
            name={`${path}.ca`}
            label="CA certificate"
            optional
            hint="Only if a public authority did not sign the broker's."
          >
            <Textarea className={PEM} defaultValue={ca} placeholder="-----BEGIN CERTIFICATE-----" />
          </Field>
          <div className="grid gap-4 sm:grid-cols-2">
            <Field name={`${path}.cert`} label="Client certificate" optional>
              <Textarea className={PEM} defaultValue={cert} placeholder="PEM text" />
            </Field>
            <Field name={`${path}.key`} label="Client key" optional hint={cert && SECRET_AGAIN}>
              <Textarea className={PEM} placeholder="PEM text" />
            </Field>
          </div>
        </Disclosure>
      )}
    </div>
  )
}
