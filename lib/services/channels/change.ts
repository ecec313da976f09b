import { z } from 'zod'
import { driverOf, settingsOf } from '../../channels/drivers.ts'
import { CHANNEL_KINDS, type Channel, type ChannelKind, channel, channelKindOf } from '../../config/channel.ts'
import { name } from '../../config/fields.ts'
import { UserError } from '../../errors.ts'
import { abandonChannel, retryChannelNow } from '../../store/alerts/outbox.ts'
import { declare, requireDeclared, undeclare } from '../declare.ts'
import { defineService, parseInput } from '../service.ts'
import { channelPresenter } from './list.ts'
import { requireUnused } from './references.ts'
import { channelView } from './view.ts'

export const createChannel = defineService({
  summary: 'Add a channel',
  role: 'admin',
  input: channel,
  output: channelView,
  status: 201,
  async run(context, input) {
    const declared = await declare(context, 'create', 'channel', input)
    return (await channelPresenter(context))(declared)
  },
})

const givenSettings = z.record(z.string(), z.unknown()).optional()

const channelEdit = z.strictObject({
  name,
  ...(Object.fromEntries(CHANNEL_KINDS.map((kind) => [kind, givenSettings])) as Record<
    ChannelKind,
    typeof givenSettings
  >),
})

/** A stored secret is kept only while the address is, so that editing a channel cannot send one somewhere new. */
function withStoredSecrets(edit: z.output<typeof channelEdit>, stored: Channel): Channel {
  const kind = channelKindOf(stored)
  const given = edit[kind]
  if (!given) return parseInput(channel, edit)
  const { secrets, address } = driverOf(stored)
  const before = settingsOf(stored)
  const kept = secrets.filter((key) => before[key] !== undefined && given[key] === undefined)
  const settings = [...Object.entries(given), ...kept.map((key) => [key, before[key]])].filter(
    ([, value]) => value !== null,
  )
  const merged = parseInput(channel, { ...edit, [kind]: Object.fromEntries(settings) })

  const moved = address.some((key) => JSON.stringify(settingsOf(merged)[key]) !== JSON.stringify(before[key]))
  if (moved && kept.length > 0) {
    const message = 'The address has changed, so give this again, or null to remove it'
    const fields = kept.map((key) => ({ path: `${kind}.${key}`, message }))
    throw new UserError('invalid', fields.map(({ path }) => `${path}: ${message}`).join('; '), fields)
  }
  return merged
}

export const updateChannel = defineService({
  summary:
    "Replace a channel's settings. A secret that is left out is kept unless the address changes; null removes it",
  role: 'admin',
  input: channelEdit,
  output: channelView,
  async run(context, input) {
    const value = withStoredSecrets(input, await requireDeclared(context.store, 'channel', input.name))
    const declared = await declare(context, 'update', 'channel', value, ({ db }) =>
      retryChannelNow(db, value.name, context.nowMs),
    )
    return (await channelPresenter(context))(declared)
  },
})

export const deleteChannel = defineService({
  summary: 'Delete a channel that no route names',
  role: 'admin',
  input: z.object({ name: z.string() }),
  output: z.object({ name: z.string() }),
  async run(context, { name }) {
    await undeclare(context, 'channel', name, async (sealed) => {
      await requireUnused(sealed, name)
      await abandonChannel(sealed.db, name)
    })
    return { name }
  },
})
