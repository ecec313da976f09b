import type { z } from 'zod'
import { type Channel, channelKindOf } from '../config/channel.ts'
import type { ChannelDriver, Message, Outcome } from './channel.ts'
import { DRIVERS } from './index.ts'

type Settings = Record<string, unknown>

export function driverOf(channel: Channel): ChannelDriver<z.ZodType, Settings> {
  return DRIVERS[channelKindOf(channel)] as unknown as ChannelDriver<z.ZodType, Settings>
}

export function settingsOf(channel: Channel): Settings {
  return channel[channelKindOf(channel)] as Settings
}

export function send(channel: Channel, message: Message, signal: AbortSignal): Promise<Outcome> {
  return driverOf(channel).send(settingsOf(channel), message, signal)
}
