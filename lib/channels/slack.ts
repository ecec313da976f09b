import { z } from 'zod'
import type { ChannelDriver } from './channel.ts'
import { url } from './fields.ts'
import { hostOf, postJson } from './http.ts'
import { type Letter, type Link, letterOf } from './text.ts'

const HEADER_LENGTH = 150
const SECTION_LENGTH = 3000
// Slack refuses a message whose blocks come to about 13,000 characters.
const ALL_SECTIONS_LENGTH = 8000

const schema = z.strictObject({ url })

export const slack: ChannelDriver<typeof schema> = {
  schema,
  form: {
    label: 'Slack',
    about: 'Posts to the Slack channel that an incoming webhook belongs to.',
    fields: [{ key: 'url', label: 'Incoming webhook URL', placeholder: 'https://hooks.slack.com/services/…' }],
  },
  capacity: 2000,
  gapMs: 1000,
  secrets: ['url'],
  address: ['url'],
  target: ({ url }) => hostOf(url),
  send: ({ url }, message, signal) => postJson(url, JSON.stringify(bodyOf(letterOf(message))), signal),
}

function bodyOf({ headline, parts }: Letter): object {
  const sectionLength = Math.min(SECTION_LENGTH, Math.floor(ALL_SECTIONS_LENGTH / parts.length))
  return {
    text: escaped(headline, SECTION_LENGTH),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'header', text: plain(headline, HEADER_LENGTH) },
      ...parts.flatMap(({ lines, links }) => [
        { type: 'section', text: plain(lines.join('\n'), sectionLength) },
        { type: 'context', elements: links.map((link) => ({ type: 'mrkdwn', verbatim: true, text: linkText(link) })) },
      ]),
    ],
  }
}

function plain(text: string, length: number): object {
  return { type: 'plain_text', emoji: false, text: escaped(text, length) }
}

/** Slack decodes no entity in a link's address, and `href` has already encoded any angle bracket. */
function linkText({ label, url }: Link): string {
  return `<${new URL(url).href.replaceAll('|', '%7C')}|${label}>`
}

/** Unescaped, a queue named `<!channel>` would ping everyone. The limit counts entities, and a cut never splits one. */
function escaped(text: string, length: number): string {
  const safe = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
  return safe.length <= length ? safe : `${safe.slice(0, length - 1).replace(/(&\w*|[\ud800-\udbff])$/, '')}…`
}
