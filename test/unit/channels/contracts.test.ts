import { Webhook } from 'standardwebhooks'
import { describe, expect, test } from 'vitest'
import { labelsOf, type Notice, type Story } from '../../../lib/alerts/notice.ts'
import type { Message } from '../../../lib/channels/channel.ts'
import { send } from '../../../lib/channels/drivers.ts'
import { channel } from '../../../lib/config/channel.ts'
import { selfSigned } from '../../support/kafka-secure.ts'
import { tempDir } from '../../support/lagwise.ts'
import {
  ROUTING_KEY,
  startPagerDuty,
  startReceiver,
  startSlack,
  startSmtp,
  startTeams,
} from '../../support/receivers.ts'

const MARKUP = '<!channel> [win](http://example.com) *b* & \r\nBcc: x@example.com\u0000'

function messageOf(name: string, count = 1): Message {
  const notices = Array.from({ length: count }, (_, index): Notice => {
    const story: Story = {
      subject: {
        type: 'flow',
        id: `flow${index}`,
        name,
        names: { source: 'tasks', vhost: '/', queue: `${name}${index}` },
      },
      kind: 'sla-forecast',
      severity: 'critical',
      title: `${name} will break its SLA`,
      reasons: [`First ${name}`, `Second ${name}`],
      sinceMs: Date.now() - 60_000,
      breachAtMs: Date.now() + 60_000,
      diagnosis: { code: 'under-capacity', summary: name, evidence: [], nextStep: `Scale ${name}` },
      rule: 'checkout',
      owner: name,
      runbook: 'https://wiki.example.com/a|b?x=<1>&y=2',
    }
    return {
      event: 'firing',
      atMs: Date.now(),
      threadId: `t${index}`,
      key: 'key',
      openWithKey: count,
      labels: labelsOf(story, {}),
      story,
    }
  })
  return {
    id: 'message-1',
    channel: 'c',
    notices: notices as Message['notices'],
    publicUrl: 'https://lagwise.example.com',
    nowMs: Date.now(),
  }
}

const sendBy = (settings: object, message = messageOf('orders')) =>
  send(channel.parse({ name: 'c', ...settings }), message, new AbortController().signal)

const OVER_HTTP = {
  webhook: (url: string) => ({ url }),
  slack: (url: string) => ({ url }),
  teams: (url: string) => ({ url }),
  pagerduty: (url: string) => ({ url, routingKey: ROUTING_KEY }),
  alertmanager: (url: string) => ({ urls: [url] }),
}

describe.each(Object.entries(OVER_HTTP))('%s', (kind, settingsFor) => {
  test('retries what may pass and not what cannot', async () => {
    const receiver = await startReceiver()
    const expected = {
      200: 'sent',
      202: 'sent',
      400: 'failed',
      403: 'failed',
      410: 'failed',
      408: 'retry',
      429: 'retry',
      500: 'retry',
    }
    for (const [status, result] of Object.entries(expected)) {
      receiver.answer = () => ({ status: Number(status) })
      expect(await sendBy({ [kind]: settingsFor(receiver.url) })).toMatchObject({
        result,
        detail: expect.stringContaining(status),
      })
    }
    receiver.answer = () => ({
      status: 503,
      headers: { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() },
    })
    expect(await sendBy({ [kind]: settingsFor(receiver.url) })).toMatchObject({
      pauseMs: expect.closeTo(3_600_000, -6),
    })
  })

  test('follows no redirect', async () => {
    const elsewhere = await startReceiver()
    const { url } = await startReceiver(() => ({ status: 307, headers: { location: elsewhere.url } }))
    expect(await sendBy({ [kind]: settingsFor(url) })).toMatchObject({
      result: 'failed',
      detail: expect.stringContaining('Redirects'),
    })
    expect(elsewhere.requests).toEqual([])
  })
})

describe.each([
  ['markup', MARKUP],
  ['long markup', '<&>"'.repeat(2000)],
  ['long non-Latin text', '注文🙂'.repeat(2000)],
])('a name that is %s', (_, name) => {
  test.each([1, 2, 2000])("keeps %i alerts within each service's limits", async (count) => {
    const [slack, teams, pager] = await Promise.all([startSlack(), startTeams(), startPagerDuty()])
    for (const settings of [
      { slack: { url: slack.url } },
      { teams: { url: teams.url } },
      { pagerduty: pager.settings },
    ]) {
      expect(await sendBy(settings, messageOf(name, count))).toMatchObject({ result: 'sent' })
    }
    for (const { requests } of [slack, teams, pager])
      expect(requests[0]!.raw.includes('And 1,990 more.')).toBe(count === 2000)
  })
})

test.each([
  ['429', 'retry'],
  ['413', 'failed'],
])('a Teams connector that hides a %s behind 200 has not taken the message', async (status, result) => {
  const body = `Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error ${status} with ContextId 1`
  const { url } = await startReceiver(() => ({ status: 200, body }))
  expect(await sendBy({ teams: { url } })).toMatchObject({ result, detail: expect.stringContaining(status) })
})

test('a webhook passes the reference verifier, and takes a login from its URL', async () => {
  const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`
  const { url, requests } = await startReceiver()
  await sendBy({ webhook: { url: url.replace('//', '//me:p%40ss@'), secret } }, messageOf('注文', 2))
  const { raw, headers } = requests[0]!
  expect(new Webhook(secret).verify(raw, headers as Record<string, string>)).toMatchObject({
    version: '4',
    status: 'firing',
    receiver: 'c',
    commonLabels: expect.not.objectContaining({ queue: expect.anything() }),
    alerts: [0, 1].map(() => ({ fingerprint: expect.stringMatching(/^[0-9a-f]{16}$/) })),
  })
  expect(headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`)
})

describe('email', () => {
  test('is plain text, to its recipients alone', async () => {
    const { mails, email } = await startSmtp()
    expect(await sendBy({ email }, messageOf(MARKUP))).toMatchObject({ result: 'sent' })
    expect(mails).toMatchObject([{ to: ['a@example.com', 'b@example.com'] }])
    const [head] = mails[0]!.raw.split('\r\n\r\n')
    expect(head).toMatch(/^Content-Type: text\/plain/m)
    expect(head).toMatch(/^Message-ID: <message-1@/m)
    expect(head).not.toMatch(/^Bcc:/m)
    expect(mails[0]!.raw).toContain('https://lagwise.example.com/flows/flow0')
  })

  test('is retried after a 4xx and not after a wrong password', async () => {
    const { email } = await startSmtp({
      onRcptTo: (_, __, done) => done(Object.assign(new Error('Later'), { responseCode: 451 })),
    })
    expect(await sendBy({ email })).toMatchObject({ result: 'retry', detail: expect.stringContaining('451') })
    expect(await sendBy({ email: { ...email, password: 'wrong' } })).toMatchObject({
      result: 'failed',
      detail: expect.stringContaining('password'),
    })
  })

  test('names an address that cannot be read, and does not blame the network', async () => {
    const { email } = await startSmtp()
    expect(await sendBy({ email: { ...email, from: 'Ops (EU <l@example.com>' } })).toMatchObject({
      result: 'failed',
      detail: expect.stringContaining('Ops (EU'),
    })
  })

  test('is not sent in the clear unless it is told to be', async () => {
    const { mails, email } = await startSmtp()
    expect((await sendBy({ email: { ...email, tls: undefined } })).detail).toContain('tls: none')
    expect(mails).toEqual([])
  })

  test.each(['starttls', 'implicit'])('goes by %s TLS to a trusted server, and to no other', async (tls) => {
    const { key, cert } = await selfSigned(tempDir(), 'smtp')
    const { mails, email } = await startSmtp({
      key,
      cert,
      disabledCommands: [],
      allowInsecureAuth: false,
      secure: tls === 'implicit',
    })
    expect((await sendBy({ email: { ...email, tls } })).detail).toContain('certificate')
    expect(mails).toEqual([])
    expect(await sendBy({ email: { ...email, tls, ca: cert } })).toMatchObject({ result: 'sent' })
    expect(mails).toHaveLength(1)
  })
})
