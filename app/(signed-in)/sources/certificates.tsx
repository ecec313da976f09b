import type { ReactNode } from 'react'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { Field, Textarea, textOf } from '@/app/components/form.tsx'

export interface Certificates {
  ca?: string
  cert?: string
  key?: string
}

export const SECRET_AGAIN = 'Enter it again: a stored secret is never shown, nor sent to a new address.'

const PEM = 'font-mono text-xs'

export function CertificateFields({ path, stored }: { path: string; stored?: Certificates }): ReactNode {
  return (
    <Disclosure summary="Private CA or client certificate" open={Boolean(stored?.ca || stored?.cert)}>
      <Field
        name={`${path}.ca`}
        label="CA certificate"
        optional
        hint="Only if a public authority did not sign the broker's."
      >
        <Textarea className={PEM} defaultValue={stored?.ca} placeholder="-----BEGIN CERTIFICATE-----" />
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field name={`${path}.cert`} label="Client certificate" optional>
          <Textarea className={PEM} defaultValue={stored?.cert} placeholder="PEM text" />
        </Field>
        <Field name={`${path}.key`} label="Client key" optional hint={stored?.cert && SECRET_AGAIN}>
          <Textarea className={PEM} placeholder="PEM text" />
        </Field>
      </div>
    </Disclosure>
  )
}

export function readCertificates(data: FormData, path: string): Certificates | undefined {
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => textOf(data, `${path}.${name}`))
  return ca || cert || key ? { ca, cert, key } : undefined
}
