import { z } from 'zod'
import { formatCount } from '../lag/words.ts'
import type { ChannelDriver, Message } from './channel.ts'
import { url } from './fields.ts'
import { hostOf, postJson } from './http.ts'
import { clip, letterOf } from './text.ts'

const EVENTS_URL = 'https://events.pagerduty.com/v2/enqueue'

const schema = z.strictObject({
  routingKey: z.string().trim().length(32, 'An integration key has 32 characters'),
  url: url.optional(),
})

export const pagerduty: ChannelDriver<typeof schema> = {
  schema,
  form: {
    label: 'PagerDuty',
    about: 'Opens and resolves incidents. It gets only pages, unless a route names it for warnings.',
    fields: [
      { key: 'routingKey', label: 'Integration key', control: 'password', hint: 'Of an Events API v2 integration.' },
      {
        key: 'url',
        label: 'Events URL',
        optional: true,
        hint: 'For an account in the EU: https://events.eu.pagerduty.com/v2/enqueue',
      },
    ],
  },
  capacity: 2000,
  byKey: true,
  // It takes about 120 events a minute for each key.
  gapMs: 500,
  secrets: ['routingKey', 'url'],
  address: ['url'],
  staysOpen: true,
  pagesOnly: true,
  target: ({ url = EVENTS_URL }) => hostOf(url),
  async send({ routingKey, url = EVENTS_URL }, message, signal) {
    const { event, key, openWithKey } = message.notices.at(-1) ?? message.notices[0]
    if (event === 'resolved' && openWithKey > 0) {
      return { result: 'withheld', detail: `The incident stays open for ${formatCount(openWithKey, 'other alert')}.` }
    }
    const action = event === 'resolved' ? 'resolve' : event === 'acknowledged' ? 'acknowledge' : 'trigger'
    const body = {
      routing_key: routingKey,
      dedup_key: key,
      event_action: action,
      ...(action === 'trigger' && triggerOf(message)),
    }
    return postJson(url, JSON.stringify(body), signal)
  },
}

function triggerOf(message: Message): object {
  const { headline, parts } = letterOf(message)
  const { story, labels } = message.notices[0]
  const single = parts.length === 1
  return {
    client: 'Lagwise',
    client_url: message.publicUrl,
    links: parts.flatMap(({ links }) => links).map(({ label, url }) => ({ href: url, text: label })),
    payload: {
      summary: clip(single ? `${story.title}. ${story.reasons[0] ?? ''}` : headline, 1024),
      source: story.subject.names.source,
      severity: story.severity,
      timestamp: new Date(story.sinceMs).toISOString(),
      ...(single && { component: clip(story.subject.name, 255), class: story.kind }),
      ...(single && story.owner && { group: clip(story.owner, 255) }),
      custom_details: { ...(single && labels), details: parts.map(({ lines }) => lines.join('\n')).join('\n\n') },
    },
  }
}
