import { z } from 'zod'
import { httpUrl, list, name } from './fields.ts'

const url = httpUrl.max(4000)
const token = z
  .string()
  .trim()
  .regex(/^[!-~]{1,4000}$/, 'Expected a token with no spaces')
const mailbox = z
  .string()
  .trim()
  .max(320)
  .regex(/^([^<>@,\r\n]*<[^\s<>@,]+@[^\s<>@,]+>|[^\s<>@,]+@[^\s<>@,]+)$/, 'Expected an email address')

function some<Item extends z.ZodType>(item: Item): ReturnType<typeof list<Item>> {
  return list(item).refine((items) => items.length > 0 && items.length <= 50, 'Expected from 1 to 50')
}

/** What stands under each kind's key in a channel. */
const channelSettings = {
  webhook: z.strictObject({
    url,
    secret: z
      .string()
      .trim()
      .regex(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/, 'Expected whsec_ and the base64 of 24 to 64 random bytes')
      .optional(),
    bearerToken: token.optional(),
  }),
  slack: z.strictObject({ url }),
  teams: z.strictObject({ url }),
  pagerduty: z.strictObject({
    routingKey: z.string().trim().length(32, 'An integration key has 32 characters'),
    url: url.optional(),
  }),
  email: z.strictObject({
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
  }),
  alertmanager: z.strictObject({ urls: some(url).describe('Every instance'), bearerToken: token.optional() }),
}

export type ChannelKind = keyof typeof channelSettings

export const CHANNEL_KINDS = Object.keys(channelSettings) as ChannelKind[]

export type ChannelSettings<Kind extends ChannelKind> = z.output<(typeof channelSettings)[Kind]>

export const channel = z
  .strictObject({ name, ...z.object(channelSettings).partial().shape })
  .refine((value) => CHANNEL_KINDS.filter((kind) => value[kind]).length === 1, {
    error: `A channel needs exactly one of: ${CHANNEL_KINDS.join(', ')}`,
  })

export type Channel = z.output<typeof channel>

export function channelKindOf(value: Channel): ChannelKind {
  return CHANNEL_KINDS.find((kind) => value[kind]) as ChannelKind
}
