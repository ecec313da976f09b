'use client'

import { type ReactNode, useState } from 'react'
import { Checkbox, Field, Input, Select, textOf } from '@/app/components/form.tsx'
import { CertificateFields, type Certificates, readCertificates, SECRET_AGAIN } from './certificates.tsx'
import type { KindForm } from './kinds.ts'

interface Stored {
  brokers?: string[]
  tls?: boolean | Certificates
  sasl?: Record<string, string> & { extensions?: Record<string, string> }
}

interface SaslField {
  key: string
  label: string
  secret?: boolean
  optional?: boolean
  placeholder?: string
}

const LOGIN: SaslField[] = [
  { key: 'username', label: 'Username' },
  { key: 'password', label: 'Password', secret: true },
]

const MECHANISMS: Record<string, { label: string; fields: SaslField[] }> = {
  '': { label: 'None', fields: [] },
  plain: { label: 'SASL PLAIN', fields: LOGIN },
  'scram-sha-256': { label: 'SASL SCRAM-SHA-256', fields: LOGIN },
  'scram-sha-512': { label: 'SASL SCRAM-SHA-512', fields: LOGIN },
  oauthbearer: {
    label: 'OAuth (client credentials)',
    fields: [
      { key: 'tokenUrl', label: 'Token URL', placeholder: 'https://login.example.com/token' },
      { key: 'scope', label: 'Scope', optional: true },
      { key: 'clientId', label: 'Client id' },
      { key: 'clientSecret', label: 'Client secret', secret: true },
      {
        key: 'extensions',
        label: 'Extensions',
        optional: true,
        placeholder: 'logicalCluster=lkc-1, identityPoolId=pool-1',
      },
    ],
  },
  'aws-msk-iam': { label: 'AWS MSK IAM', fields: [{ key: 'region', label: 'Region', placeholder: 'eu-west-1' }] },
}

function Fields({ stored }: { stored?: Stored }): ReactNode {
  const [tls, setTls] = useState(Boolean(stored?.tls))
  const [mechanism, setMechanism] = useState(stored?.sasl?.mechanism ?? '')
  const extensions = Object.entries(stored?.sasl?.extensions ?? {}).map((entry) => entry.join('='))
  const sasl: Record<string, string> = { ...stored?.sasl, extensions: extensions.join(', ') }
  return (
    <>
      <Field name="kafka.brokers" label="Bootstrap brokers" hint="One is enough. Put commas between several.">
        <Input defaultValue={stored?.brokers?.join(', ')} placeholder="localhost:9092" />
      </Field>
      <Checkbox name="kafka.tls" label="Use TLS" checked={tls} onChange={(event) => setTls(event.target.checked)} />
      {tls && <CertificateFields path="kafka.tls" stored={typeof stored?.tls === 'object' ? stored.tls : undefined} />}
      <Field name="kafka.sasl.mechanism" label="Authentication">
        <Select value={mechanism} onChange={(event) => setMechanism(event.target.value)}>
          {Object.entries(MECHANISMS).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <div className="grid gap-4 empty:hidden sm:grid-cols-2">
        {MECHANISMS[mechanism]?.fields.map(({ key, label, secret, optional, placeholder }) => (
          <Field
            key={key}
            name={`kafka.sasl.${key}`}
            label={label}
            optional={optional}
            hint={secret && stored?.sasl && SECRET_AGAIN}
          >
            <Input
              type={secret ? 'password' : 'text'}
              autoComplete={secret ? 'new-password' : 'off'}
              defaultValue={sasl[key]}
              placeholder={placeholder}
            />
          </Field>
        ))}
      </div>
    </>
  )
}

function readSasl(data: FormData): object | undefined {
  const mechanism = textOf(data, 'kafka.sasl.mechanism')
  if (!mechanism) return undefined
  const typed = MECHANISMS[mechanism]?.fields.map(({ key }) => [key, textOf(data, `kafka.sasl.${key}`)]) ?? []
  const pairs = textOf(data, 'kafka.sasl.extensions')
    ?.split(',')
    .filter((pair) => pair.trim())
    .map((pair) => {
      const [name = '', ...value] = pair.split('=')
      return [name.trim(), value.join('=').trim()]
    })
  return { mechanism, ...Object.fromEntries(typed), extensions: pairs && Object.fromEntries(pairs) }
}

export const kafkaForm: KindForm = {
  address: (stored: Stored) => stored.brokers?.join(', ') ?? '',
  Fields,
  read: (data) => ({
    brokers: data.get('kafka.brokers'),
    tls: data.has('kafka.tls') ? (readCertificates(data, 'kafka.tls') ?? true) : undefined,
    sasl: readSasl(data),
  }),
  patternNames: ['group', 'topic'],
}
