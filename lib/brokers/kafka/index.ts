import type { BrokerKind } from '../broker.ts'
import { type FormField, LOGIN_FIELDS } from '../form.ts'
import { kafkaSettings, withoutSecrets } from './settings.ts'

const OAUTH_FIELDS: FormField[] = [
  { control: 'url', key: 'tokenUrl', label: 'Token URL', half: true, placeholder: 'https://login.example.com/token' },
  { control: 'text', key: 'scope', label: 'Scope', half: true, optional: true },
  { control: 'text', key: 'clientId', label: 'Client id', half: true },
  { control: 'password', key: 'clientSecret', label: 'Client secret', half: true },
  {
    control: 'pairs',
    key: 'extensions',
    label: 'Extensions',
    optional: true,
    placeholder: 'logicalCluster=lkc-1, identityPoolId=pool-1',
  },
]

export const kafka: BrokerKind<typeof kafkaSettings> = {
  label: 'Kafka',
  shape: 'log',
  settings: kafkaSettings,
  addressKey: 'brokers',
  form: [
    {
      control: 'text',
      key: 'brokers',
      label: 'Bootstrap brokers',
      placeholder: 'localhost:9092',
      hint: 'One is enough. Put commas between several.',
    },
    { control: 'tls', key: 'tls', toggle: 'Use TLS' },
    {
      control: 'choice',
      key: 'sasl',
      by: 'mechanism',
      label: 'Authentication',
      choices: [
        { value: '', label: 'None', fields: [] },
        { value: 'plain', label: 'SASL PLAIN', fields: LOGIN_FIELDS },
        { value: 'scram-sha-256', label: 'SASL SCRAM-SHA-256', fields: LOGIN_FIELDS },
        { value: 'scram-sha-512', label: 'SASL SCRAM-SHA-512', fields: LOGIN_FIELDS },
        { value: 'oauthbearer', label: 'OAuth (client credentials)', fields: OAUTH_FIELDS },
        {
          value: 'aws-msk-iam',
          label: 'AWS MSK IAM',
          fields: [{ control: 'text', key: 'region', label: 'Region', half: true, placeholder: 'eu-west-1' }],
        },
      ],
    },
  ],
  withoutSecrets,
  open: async (settings, options) => (await import('./open.ts')).openKafka(settings, options),
}
