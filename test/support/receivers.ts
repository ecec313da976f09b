import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { SMTPServer, type SMTPServerOptions } from 'smtp-server'
import { onTestFinished } from 'vitest'
import { z } from 'zod'

interface Received {
  path: string
  headers: IncomingHttpHeaders
  raw: string
  body: any
  status?: number
}

interface Reply {
  status: number
  headers?: Record<string, string>
  body?: string
}

type Answer = (request: Received) => Reply | Promise<Reply>

/** An HTTP endpoint on loopback that lasts for one test. Its path stands for the secret in a real URL. */
export async function startReceiver(answer: Answer = () => ({ status: 200 })) {
  const server = createServer(async (request, response) => {
    const raw = await text(request)
    const received: Received = { path: request.url!, headers: request.headers, raw, body: JSON.parse(raw) }
    receiver.requests.push(received)
    const { status, headers, body } = await receiver.answer(received)
    received.status = status
    response.writeHead(status, headers).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook/s3cret-path`,
    answer,
    requests: [] as Received[],
    /** The bodies that it answered with success. */
    taken: () => receiver.requests.filter(({ status }) => status && status < 300).map(({ body }) => body),
  }
  return receiver
}

/** Refuses what breaks `contract`, and fails the test for it. */
function holdTo(contract: z.ZodType, maxBytes: number, success: Reply, then: (body: any) => void = () => {}): Answer {
  const breaches: string[] = []
  onTestFinished(() => {
    if (breaches.length > 0) throw new Error(breaches.join('\n'))
  })
  return ({ body, raw }) => {
    const { error } = contract.safeParse(body)
    const breach = error ? z.prettifyError(error) : Buffer.byteLength(raw) > maxBytes && `Over ${maxBytes} bytes`
    if (breach) breaches.push(breach)
    else then(body)
    return breach ? { status: 400, body: 'invalid_payload' } : success
  }
}

const slackText = (length: number) =>
  z
    .string()
    .min(1)
    .max(length)
    .regex(/^([^&<>]|&(amp|lt|gt);)*$/)
    .refine((value) => value.isWellFormed())
const plainText = (length: number) => z.object({ type: z.literal('plain_text'), text: slackText(length) })
const slackLink = z.object({
  type: z.literal('mrkdwn'),
  verbatim: z.literal(true),
  text: z.string().regex(/^<https?:[^<>|]+\|[\w ]+>$/),
})
const slackBlock = z.discriminatedUnion('type', [
  z.object({ type: z.literal('header'), text: plainText(150) }),
  z.object({ type: z.literal('section'), text: plainText(3000) }),
  z.object({ type: z.literal('context'), elements: z.array(slackLink).min(1).max(10) }),
])
const slackMessage = z.object({
  text: slackText(4000),
  blocks: z
    .array(slackBlock)
    .max(50)
    .refine((blocks) => JSON.stringify(blocks).length < 13_000),
})

export function startSlack() {
  return startReceiver(holdTo(slackMessage, 1e6, { status: 200, body: 'ok' }))
}

const cardElement = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('RichTextBlock'),
    inlines: z.array(z.object({ type: z.literal('TextRun'), text: z.string() })),
  }),
  z.object({
    type: z.literal('ActionSet'),
    actions: z.array(z.object({ type: z.literal('Action.OpenUrl'), url: z.url() })),
  }),
])
const teamsMessage = z.object({
  type: z.literal('message'),
  attachments: z.tuple([
    z.object({
      contentType: z.literal('application/vnd.microsoft.card.adaptive'),
      contentUrl: z.null(),
      content: z.object({
        $schema: z.url(),
        type: z.literal('AdaptiveCard'),
        version: z.literal('1.2'),
        body: z.array(cardElement),
      }),
    }),
  ]),
})

export function startTeams() {
  return startReceiver(holdTo(teamsMessage, 28_000, { status: 202 }))
}

export const ROUTING_KEY = 'k'.repeat(32)

const keys = { routing_key: z.string().length(32), dedup_key: z.string().min(1).max(255) }
const pagerDutyEvent = z.discriminatedUnion('event_action', [
  z.object({ ...keys, event_action: z.enum(['acknowledge', 'resolve']) }),
  z.object({
    ...keys,
    event_action: z.literal('trigger'),
    links: z.array(z.object({ href: z.url(), text: z.string() })),
    payload: z.object({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(['critical', 'error', 'warning', 'info']),
      timestamp: z.iso.datetime(),
    }),
  }),
])

/** Keeps incidents as PagerDuty does: by both keys, and a trigger after a resolve opens a new one. */
export async function startPagerDuty() {
  const incidents: { key: string; status: string; summary: string }[] = []
  const apply = ({ routing_key, dedup_key, event_action, payload }: any) => {
    const key = `${routing_key}/${dedup_key}`
    const open = incidents.find((incident) => incident.key === key && incident.status !== 'resolve')
    if (event_action !== 'trigger' && open) open.status = event_action
    if (event_action === 'trigger' && !open) incidents.push({ key, status: 'trigger', summary: payload.summary })
  }
  const receiver = await startReceiver(holdTo(pagerDutyEvent, 512_000, { status: 202 }, apply))
  return Object.assign(receiver, { incidents, settings: { routingKey: ROUTING_KEY, url: receiver.url } })
}

export async function startSmtp(options: SMTPServerOptions = {}) {
  const mails: { to: string[]; raw: string }[] = []
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ username, password }, _, done) =>
      password === 'right' ? done(null, { user: username }) : done(new Error('No')),
    async onData(stream, { envelope }, done) {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), raw: await text(stream) })
      done()
    },
    ...options,
  })
  server.on('error', () => {})
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close())
  const { port } = server.server.address() as AddressInfo
  const login = { username: 'me', password: 'right' }
  return {
    mails,
    email: {
      host: '127.0.0.1',
      port,
      tls: 'none',
      ...login,
      from: 'Lagwise <l@example.com>',
      to: 'a@example.com, b@example.com',
    },
  }
}
