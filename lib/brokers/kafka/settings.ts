import { z } from 'zod'
import { httpUrl, list, tls } from '../../config/fields.ts'

const DEFAULT_PORT = 9092
const ADDRESS = /^(\[[0-9a-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?$/i

/** Consoles print bootstrap servers with their listener in front, as in `SASL_SSL://host:9092`. */
const LISTENER_PREFIX = /^(plaintext|ssl|sasl_plaintext|sasl_ssl|kafka):\/\//i

export interface Address {
  host: string
  port: number
}

export function parseAddress(text: string): Address | null {
  const [, host, digits] = ADDRESS.exec(text) ?? []
  const port = Number(digits ?? DEFAULT_PORT)
  return host && port >= 1 && port <= 65_535 ? { host: host.replace(/^\[|\]$/g, ''), port } : null
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`
}

const EXPECTED_ADDRESS = 'Expected host:port, such as localhost:9092'

const address = z
  .string({ error: EXPECTED_ADDRESS })
  .trim()
  .max(300)
  .overwrite((text) => text.replace(LISTENER_PREFIX, ''))
  .refine((text) => parseAddress(text) !== null, EXPECTED_ADDRESS)

/** `[a:9092,b:9092]` and `["${BROKERS}"]` both put several addresses in one item. */
const brokers = z
  .preprocess(
    (value: string[] | string) =>
      Array.isArray(value) && value.every((item) => typeof item === 'string') ? value.join(',') : value,
    list(address),
  )
  .refine((addresses) => addresses.length > 0, 'Name at least one broker')

const text = z.string().min(1).max(10_000)

const mechanisms = z.discriminatedUnion(
  'mechanism',
  [
    z.strictObject({ mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']), username: text, password: text }),
    z.strictObject({
      mechanism: z.literal('oauthbearer'),
      tokenUrl: httpUrl.refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'Give credentials as clientId and clientSecret'),
      clientId: text,
      clientSecret: text,
      scope: text.optional(),
      /** Confluent Cloud wants `logicalCluster` and `identityPoolId` here. */
      extensions: z.record(z.string().regex(/^[A-Za-z]+$/), z.string().regex(/^[ -~]+$/)).optional(),
    }),
    z.strictObject({
      mechanism: z.literal('aws-msk-iam'),
      region: z.string().regex(/^[a-z]+(-[a-z]+)+-\d+$/, 'Expected an AWS region, such as eu-west-1'),
    }),
  ],
  { error: 'Expected a mechanism of plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam' },
)

/** Kafka's own files spell mechanisms in capitals. */
function lowerMechanism(value: z.input<typeof mechanisms>): unknown {
  if (typeof value?.mechanism !== 'string') return value
  return { ...value, mechanism: value.mechanism.trim().toLowerCase().replaceAll('_', '-') }
}

export const kafkaSettings = z
  .strictObject({
    brokers,
    tls: z.union([z.boolean(), tls], { error: 'Expected true, or any of ca, cert and key as PEM text' }).optional(),
    sasl: z.preprocess(lowerMechanism, mechanisms).optional(),
  })
  .refine(({ tls }) => typeof tls !== 'object' || (tls.cert === undefined) === (tls.key === undefined), {
    path: ['tls'],
    error: 'A client certificate needs both cert and key',
  })
  .refine(({ tls, sasl }) => sasl?.mechanism !== 'aws-msk-iam' || Boolean(tls), {
    path: ['tls'],
    error: 'MSK IAM needs tls: true',
  })

export type KafkaSettings = z.output<typeof kafkaSettings>
export type SaslSettings = NonNullable<KafkaSettings['sasl']>

/** Lists what may be shown, so that a secret added later stays hidden. */
export function withoutSecrets({ brokers, tls, sasl }: KafkaSettings): Record<string, unknown> {
  const shown = new Set([
    'mechanism',
    'username',
    'tokenUrl',
    'clientId',
    'scope',
    'extensions',
    'region',
    'ca',
    'cert',
  ])
  const visible = (fields: object): object =>
    Object.fromEntries(Object.entries(fields).filter(([key]) => shown.has(key)))
  return {
    brokers,
    ...(tls !== undefined && { tls: typeof tls === 'object' ? visible(tls) : tls }),
    ...(sasl && { sasl: visible(sasl) }),
  }
}
