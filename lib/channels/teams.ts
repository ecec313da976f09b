import { z } from 'zod'
import type { ChannelDriver } from './channel.ts'
import { url } from './fields.ts'
import { hostOf, postJson } from './http.ts'
import { type Letter, letterOf } from './text.ts'

const schema = z.strictObject({ url })

export const teams: ChannelDriver<typeof schema> = {
  schema,
  form: {
    label: 'Teams',
    about: 'Posts a card to Microsoft Teams, through a workflow that a webhook request starts.',
    fields: [{ key: 'url', label: 'Workflow URL' }],
  },
  capacity: 2000,
  gapMs: 1000,
  secrets: ['url'],
  address: ['url'],
  target: ({ url }) => hostOf(url),
  async send({ url }, message, signal) {
    const outcome = await postJson(url, JSON.stringify(bodyOf(letterOf(message))), signal)
    // The workflow runs after it has answered, and can still fail.
    return outcome.result === 'sent'
      ? { ...outcome, detail: `${outcome.detail} Its run history shows the rest.` }
      : outcome
  },
}

function bodyOf({ headline, parts }: Letter): object {
  const body = [
    plain(headline, { weight: 'Bolder', size: 'Medium' }),
    ...parts.flatMap(({ lines, links }) => [
      ...lines.map((line, index) => ({ ...plain(line), spacing: index === 0 ? 'Medium' : 'None' })),
      { type: 'ActionSet', actions: links.map(({ label, url }) => ({ type: 'Action.OpenUrl', title: label, url })) },
    ]),
  ]
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    msteams: { width: 'Full' },
    body,
  }
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
  }
}

/** A TextBlock would read a broker's text as Markdown. A TextRun does not. */
function plain(text: string, style: object = {}): object {
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text, ...style }] }
}
