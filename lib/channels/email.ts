import { Socket } from 'node:net'
import { createTransport } from 'nodemailer'
import { z } from 'zod'
import { type ChannelDriver, type Message, type Outcome, SEND_TIMEOUT_MS } from './channel.ts'
import { some } from './fields.ts'
import { unreachable } from './http.ts'
import { clip, letterOf } from './text.ts'

const mailbox = z
  .string()
  .trim()
  .max(320)
  .regex(/^([^<>@,\r\n]*<[^\s<>@,]+@[^\s<>@,]+>|[^\s<>@,]+@[^\s<>@,]+)$/, 'Expected an email address')

const schema = z.strictObject({
  host: z
    .string()
    .trim()
    .regex(/^[\w.:-]{1,253}$/, 'Expected a host name'),
  port: z.coerce.number<number | string>().int().min(1).max(65_535).default(587),
  tls: z.enum(['starttls', 'implicit', 'none']).optional().describe('Left out: implicit on port 465, else starttls'),
  ca: z.string().max(100_000).optional(),
  username: z.string().max(500).optional(),
  password: z.string().max(4000).optional(),
  from: mailbox,
  to: some(mailbox),
})

export const email: ChannelDriver<typeof schema> = {
  schema,
  form: {
    label: 'Email',
    about: 'Sends through your own SMTP server.',
    fields: [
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
  capacity: 2000,
  gapMs: 0,
  secrets: ['password'],
  address: ['host', 'port', 'tls', 'ca'],
  target: ({ to }) => to.join(', '),
  async send(settings, message, signal) {
    const { host, port, ca, username, password, from, to, tls = port === 465 ? 'implicit' : 'starttls' } = settings
    // Nodemailer takes no signal, so it is given a socket that does.
    const socket = new Socket({ signal: AbortSignal.any([signal, AbortSignal.timeout(2 * SEND_TIMEOUT_MS)]) })
    socket.on('error', () => {})
    const transport = createTransport({
      host,
      port,
      socket,
      secure: tls === 'implicit',
      requireTLS: tls === 'starttls',
      ignoreTLS: tls === 'none',
      tls: { ca },
      auth: username ? { user: username, pass: password } : undefined,
      connectionTimeout: SEND_TIMEOUT_MS,
      greetingTimeout: SEND_TIMEOUT_MS,
    })
    try {
      const envelope = message.owed && { from, to: message.owed }
      const { rejectedErrors } = await transport.sendMail({ from, to, envelope, ...mailOf(message) })
      if (rejectedErrors?.length) return partlySent(rejectedErrors, host)
      return { result: 'sent', detail: `${host} accepted the message.` }
    } catch (error) {
      const { rejectedErrors } = error as SmtpError
      if (message.owed && rejectedErrors?.length) return partlySent(rejectedErrors, host)
      return classify(error as SmtpError, `${host}:${port}`)
    } finally {
      socket.destroy()
    }
  },
}

function mailOf(message: Message): object {
  const { headline, parts } = letterOf(message)
  const paragraphs = parts.map(({ lines, links }) =>
    [...lines, ...links.map(({ label, url }) => `${label}: ${url}`)].join('\n'),
  )
  // Mail clients thread by this, so an incident's page, reminders and end stay together.
  const thread = `<${message.notices[0].key}@lagwise.invalid>`
  return {
    subject: clip(`[Lagwise] ${headline}`, 200),
    text: `${[headline, ...paragraphs].join('\n\n')}\n`,
    messageId: `<${message.id}@lagwise.invalid>`,
    references: thread,
    headers: { 'Auto-Submitted': 'auto-generated' },
  }
}

interface SmtpError extends Error {
  code?: string
  command?: string
  responseCode?: number
  recipient?: string
  rejectedErrors?: SmtpError[]
}

function partlySent(refusals: SmtpError[], host: string): Outcome {
  const refused = refusals.map(({ recipient, responseCode }) => `${recipient} (${responseCode})`).join(', ')
  return {
    result: refusals.some(({ responseCode = 0 }) => responseCode < 500) ? 'retry' : 'failed',
    detail: `${host} refused ${refused}, and accepted the message for the rest.`,
    owed: refusals.flatMap(({ recipient }) => recipient ?? []),
  }
}

const REFUSED: Record<string, string> = {
  EAUTH: 'the username or password',
  EENVELOPE: 'the sender or the recipients',
  ETLS: 'STARTTLS. If it has no TLS, set `tls: none`',
}

function classify(error: SmtpError, address: string): Outcome {
  const { code = '', responseCode, message } = error
  // Nodemailer's own check of an address, before it connects.
  if (code === 'EENVELOPE' && error.command === 'API') return { result: 'failed', detail: `${message}.` }
  // Nodemailer overwrites the system's code with its own, and leaves it in the message.
  const cause = { code: /\bE[A-Z_]{4,}\b/.exec(message)?.[0] }
  if (!responseCode && /certificate/i.test(message)) {
    return {
      result: 'retry',
      detail: `The certificate at ${address} was not accepted. Check its name, or give its authority under \`ca\`.`,
    }
  }
  if (!responseCode) return unreachable(Object.assign(error, { cause }), address)
  const detail = `${address} answered ${responseCode} and refused ${REFUSED[code] ?? 'the message'}.`
  return { result: responseCode >= 500 ? 'failed' : 'retry', detail }
}
