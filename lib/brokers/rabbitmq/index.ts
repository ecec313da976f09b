import type { BrokerKind } from '../broker.ts'
import { LOGIN_FIELDS } from '../form.ts'
import { rabbitmqSettings, withoutSecrets } from './settings.ts'

export const rabbitmq: BrokerKind<typeof rabbitmqSettings> = {
  label: 'RabbitMQ',
  shape: 'queue',
  settings: rabbitmqSettings,
  addressKey: 'managementUrl',
  form: [
    {
      control: 'url',
      key: 'managementUrl',
      label: 'Management URL',
      placeholder: 'http://localhost:15672',
      hint: 'Queues are watched through this. For a cluster, give one for each node, with commas between.',
    },
    {
      control: 'url',
      key: 'amqpUrl',
      label: 'AMQP URL',
      placeholder: 'amqp://localhost:5672',
      hint: 'Dead letters are read and re-driven through this.',
    },
    ...LOGIN_FIELDS,
    { control: 'tls', key: 'tls' },
  ],
  withoutSecrets,
  open: async (settings, options) => (await import('./open.ts')).openRabbitmq(settings, options),
}
