import { z } from 'zod'
import { channelForm } from '../../channels/form.ts'
import { CHANNEL_KINDS } from '../../config/channel.ts'
import { time } from '../service.ts'

export const channelView = z.object({
  name: z.string(),
  kind: z.enum(CHANNEL_KINDS),
  origin: z.enum(['file', 'browser']),
  target: z.string().describe('The hosts or addresses that it sends to'),
  settings: z.record(z.string(), z.unknown()).describe('With every secret and URL left out'),
  secrets: z.array(z.string()).describe('The settings that are stored and not shown'),
  status: z.enum(['unused', 'ok', 'failing']),
  problem: z.string().nullable(),
  failingSince: time.nullable(),
  lastSentAt: time.nullable(),
  rules: z.array(z.string()).describe('The rules that name it'),
  inDefaultRoute: z.boolean(),
})

export type ChannelView = z.infer<typeof channelView>

export const channelKindView = channelForm.extend({ kind: z.enum(CHANNEL_KINDS) })

export type ChannelKindView = z.infer<typeof channelKindView>

export const deliveryView = z.object({
  id: z.string(),
  channel: z.string(),
  summary: z.string(),
  alerts: z.number().describe('How many incidents the message holds'),
  state: z.enum(['queued', 'retrying', 'sent', 'failed']),
  attempts: z.number(),
  createdAt: time,
  lastAttemptAt: time.nullable(),
  nextAttemptAt: time.nullable(),
  detail: z.string().nullable().describe('What the receiver said to the last attempt'),
})

export type DeliveryView = z.infer<typeof deliveryView>
