import type { ChannelKind } from '@/lib/config/channel.ts'

export interface Setting {
  key: string
  label: string
  control?: 'password' | 'lines' | { value: string; label: string }[]
  optional?: boolean
  /** Shares its line with the next. */
  half?: boolean
  placeholder?: string
  hint?: string
}

const BEARER: Setting = { key: 'bearerToken', label: 'Bearer token', control: 'password', optional: true }

export const KINDS: Record<ChannelKind, { label: string; about: string; settings: Setting[] }> = {
  webhook: {
    label: 'Webhook',
    about: "Posts JSON in the shape of Alertmanager's webhook.",
    settings: [
      { key: 'url', label: 'URL', placeholder: 'https://example.com/hook' },
      {
        key: 'secret',
        label: 'Signing secret',
        control: 'password',
        optional: true,
        hint: 'Signs each request as Standard Webhooks describes. It starts with whsec_.',
      },
      BEARER,
    ],
  },
  slack: {
    label: 'Slack',
    about: 'Posts to the Slack channel that an incoming webhook belongs to.',
    settings: [{ key: 'url', label: 'Incoming webhook URL', placeholder: 'https://hooks.slack.com/services/…' }],
  },
  pagerduty: {
    label: 'PagerDuty',
    about: 'Opens and resolves incidents. It gets only pages, unless a route names it for warnings.',
    settings: [
      { key: 'routingKey', label: 'Integration key', control: 'password', hint: 'Of an Events API v2 integration.' },
      {
        key: 'url',
        label: 'Events URL',
        optional: true,
        hint: 'For an account in the EU: https://events.eu.pagerduty.com/v2/enqueue',
      },
    ],
  },
  teams: {
    label: 'Teams',
    about: 'Posts a card to Microsoft Teams, through a workflow that a webhook request starts.',
    settings: [{ key: 'url', label: 'Workflow URL' }],
  },
  email: {
    label: 'Email',
    about: 'Sends through your own SMTP server.',
    settings: [
      { key: 'to', label: 'To', placeholder: 'on-call@example.com', hint: 'Put commas between several.' },
      { key: 'from', label: 'From', placeholder: 'Lagwise <lagwise@example.com>' },
      { key: 'host', label: 'SMTP host', half: true, placeholder: 'smtp.example.com' },
      { key: 'port', label: 'Port', half: true, placeholder: '587' },
      { key: 'username', label: 'Username', half: true, optional: true },
      { key: 'password', label: 'Password', control: 'password', half: true, optional: true },
      {
        key: 'tls',
        label: 'Encryption',
        control: [
          { value: '', label: 'TLS on port 465, otherwise STARTTLS' },
          { value: 'starttls', label: 'STARTTLS' },
          { value: 'implicit', label: 'TLS' },
          { value: 'none', label: 'None' },
        ],
      },
      { key: 'ca', label: 'CA certificate', control: 'lines', optional: true, hint: 'In PEM, if it is your own.' },
    ],
  },
  alertmanager: {
    label: 'Alertmanager',
    about: 'Hands alerts to Prometheus Alertmanager, to go by the routes that you have there.',
    settings: [
      {
        key: 'urls',
        label: 'URLs',
        placeholder: 'http://alertmanager:9093',
        hint: 'Every instance, with commas between, and not a load balancer.',
      },
      BEARER,
    ],
  },
}
