import { type Channel, type ChannelKind, type ChannelSettings, channelKindOf } from '../config/channel.ts'
import { alertmanager } from './alertmanager.ts'
import type { ChannelDriver, Message, Outcome } from './channel.ts'
import { email } from './email.ts'
import { pagerduty } from './pagerduty.ts'
import { slack } from './slack.ts'
import { teams } from './teams.ts'
import { webhook } from './webhook.ts'

type Settings = Record<string, unknown>

const DRIVERS: { [Kind in ChannelKind]: ChannelDriver<ChannelSettings<Kind>> } = {
  webhook,
  slack,
  teams,
  pagerduty,
  email,
  alertmanager,
}

export function driverOf(channel: Channel): ChannelDriver<Settings> {
  return DRIVERS[channelKindOf(channel)] as unknown as ChannelDriver<Settings>
}

export function settingsOf(channel: Channel): Settings {
  return channel[channelKindOf(channel)] as Settings
}

export function send(channel: Channel, message: Message, signal: AbortSignal): Promise<Outcome> {
  return driverOf(channel).send(settingsOf(channel), message, signal)
}
