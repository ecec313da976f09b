import { z } from 'zod'
import { duration } from './duration.ts'
import { httpUrl } from './fields.ts'
import { route } from './rule.ts'

const ownerFrom = z
  .string()
  .trim()
  .max(200)
  .regex(/^[^{}]*(\{\w+\}[^{}]+)*\{\w+\}[^{}]*$/, 'Expected parts in braces with text between, such as {project}-{app}')

/** What holds for every alert, whichever rule covers it. */
export const alerting = z.strictObject({
  notify: route.optional().describe('The default route. Left out, it is every channel'),
  // Often enough that a missed page comes back within a shift, and seldom enough not to be muted.
  repeatEvery: duration('1m').default('1h').describe('How often a page repeats until it is acknowledged'),
  // A Friday evening's dead letters can wait until Monday.
  reviewWithin: duration('1m').default('3d').describe('Warn when a dead letter has been left for this long'),
  ownerFrom: ownerFrom.optional().describe("Takes the owner from a group's or queue's name"),
  heartbeat: z.strictObject({ url: httpUrl, every: duration('1s').default('1m') }).optional(),
})

export type Alerting = z.output<typeof alerting>
