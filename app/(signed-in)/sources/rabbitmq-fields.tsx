import type { ReactNode } from 'react'
import { Field, Input, textOf } from '@/app/components/form.tsx'
import { CertificateFields, type Certificates, readCertificates, SECRET_AGAIN } from './certificates.tsx'
import type { KindForm } from './kinds.ts'

interface Stored {
  managementUrl?: string[]
  amqpUrl?: string[]
  username?: string
  tls?: Certificates
}

function Fields({ stored }: { stored?: Stored }): ReactNode {
  return (
    <>
      <Field
        name="rabbitmq.managementUrl"
        label="Management URL"
        hint="Queues are watched through this. For a cluster, give one for each node, with commas between."
      >
        <Input inputMode="url" defaultValue={stored?.managementUrl?.join(', ')} placeholder="http://localhost:15672" />
      </Field>
      <Field name="rabbitmq.amqpUrl" label="AMQP URL" hint="Dead letters are read and re-driven through this.">
        <Input inputMode="url" defaultValue={stored?.amqpUrl?.join(', ')} placeholder="amqp://localhost:5672" />
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field name="rabbitmq.username" label="Username">
          <Input defaultValue={stored?.username} />
        </Field>
        <Field name="rabbitmq.password" label="Password" hint={stored && SECRET_AGAIN}>
          <Input type="password" autoComplete="new-password" />
        </Field>
      </div>
      <CertificateFields path="rabbitmq.tls" stored={stored?.tls} />
    </>
  )
}

export const rabbitmqForm: KindForm = {
  address: (stored: Stored) => stored.managementUrl?.join(', ') ?? '',
  Fields,
  read: (data) => ({
    managementUrl: data.get('rabbitmq.managementUrl'),
    amqpUrl: data.get('rabbitmq.amqpUrl'),
    username: textOf(data, 'rabbitmq.username'),
    password: textOf(data, 'rabbitmq.password'),
    tls: readCertificates(data, 'rabbitmq.tls'),
  }),
  patternNames: ['vhost', 'queue'],
}
