import { z } from 'zod'
import { DRIVERS } from '../../channels/index.ts'
import { CHANNEL_KINDS } from '../../config/channel.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { defineService } from '../service.ts'
import { channelKindView } from './view.ts'

export const listChannelKinds = defineService({
  summary: 'The kinds of channel, and the form for the settings of each',
  role: 'viewer',
  honoursLimits: true,
  input: z.object(paging),
  output: pageOf(channelKindView),
  run: async (_context, input) => paginate(CHANNEL_KINDS, input, (kind) => ({ kind, ...DRIVERS[kind].form })),
})
