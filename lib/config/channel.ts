import { z } from 'zod'
import { DRIVERS } from '../channels/index.ts'
import { name } from './fields.ts'

export type ChannelKind = keyof typeof DRIVERS

export const CHANNEL_KINDS = Object.keys(DRIVERS) as ChannelKind[]

const settingsByKind = Object.fromEntries(CHANNEL_KINDS.map((kind) => [kind, DRIVERS[kind].schema])) as {
  [Kind in ChannelKind]: (typeof DRIVERS)[Kind]['schema']
}

export const channel = z
  .strictObject({ name, ...z.object(settingsByKind).partial().shape })
  .refine((value) => CHANNEL_KINDS.filter((kind) => value[kind]).length === 1, {
    error: `A channel needs exactly one of: ${CHANNEL_KINDS.join(', ')}`,
  })

export type Channel = z.output<typeof channel>

export function channelKindOf(value: Channel): ChannelKind {
  return CHANNEL_KINDS.find((kind) => value[kind]) as ChannelKind
}

export function takesPagesOnly(value: Channel): boolean {
  return DRIVERS[channelKindOf(value)].pagesOnly ?? false
}
