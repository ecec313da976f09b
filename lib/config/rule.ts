import { z } from 'zod'
import { duration } from './duration.ts'
import { httpUrl, list, name } from './fields.ts'
import { flowPattern } from './pattern.ts'

const channels = list(name)

/** Channels for every alert, or for each severity. */
export const route = z.union(
  [channels, z.strictObject({ critical: channels.optional(), warning: channels.optional() })],
  {
    error: 'Expected a list of channel names, or such lists under `critical` and `warning`',
  },
)

export type Route = z.output<typeof route>

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const

const clockTime = z
  .string({ error: 'Expected a time of day, such as "02:30"' })
  .trim()
  .regex(/^(([01]?\d|2[0-3]):[0-5]\d|24:00)$/, 'Expected a time of day, such as "02:30"')

const weekday = z
  .string()
  .toLowerCase()
  .overwrite((day) => day.replace(/^(mon|tue|wed|thu|fri|sat|sun)(s|nes|rs|ur)?day$/, '$1'))
  .pipe(z.enum(WEEKDAYS))

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}

/** One that ends at or before its start runs past midnight, and belongs to the day on which it starts. */
const quietWindow = z.strictObject({
  days: list(weekday).optional(),
  from: clockTime,
  to: clockTime,
  timeZone: z.string().trim().refine(isTimeZone, 'Expected a time zone, such as UTC or Europe/Berlin'),
})

export type QuietWindow = z.output<typeof quietWindow>

/** The labels that Lagwise sets on what it sends. */
const OWN_LABELS = [
  'alertname',
  'severity',
  'rule',
  'flow',
  'dlq',
  'source',
  'group',
  'topic',
  'vhost',
  'queue',
  'owner',
]

const labels = z
  .record(z.string(), z.union([z.string().max(500), z.number(), z.boolean()]).pipe(z.coerce.string()))
  .check(({ value, issues }) => {
    const refuse = (message: string, ...path: string[]): unknown =>
      issues.push({ code: 'custom', input: value, path, message })
    if (Object.keys(value).length > 30) refuse('A rule takes at most 30 labels')
    for (const key of Object.keys(value)) {
      // Alertmanager refuses any other name.
      if (!/^[a-zA-Z][a-zA-Z0-9_]{0,99}$/.test(key)) refuse('Use letters, digits and underscores in its name', key)
      if (OWN_LABELS.includes(key)) refuse('Lagwise sets this label itself', key)
    }
  })

const SHARE = 'Expected a share from 0.05 to 1, such as 0.7'

export const rule = z.strictObject({
  name,
  match: flowPattern,
  sla: duration('1s'),
  notify: route.default([]).describe('Left empty, the default route'),
  owner: z.string().trim().min(1).max(200).optional(),
  runbook: httpUrl.max(1000).optional(),
  labels: labels.optional(),
  shadow: z.boolean().optional().describe('Record its alerts and send none'),
  quiet: z.array(quietWindow).max(20).optional().describe('Recurring times when nothing is sent'),
  silentAfter: duration('10s').optional().describe('Warn when nothing has arrived for this long'),
  reviewWithin: duration('1m').optional().describe('Warn when a dead letter has been left for this long'),
  commitsLastOffset: z.boolean().optional().describe('Its consumers commit the last offset processed, not the next'),
  processingTime: duration().optional().describe("One consumer's time per message"),
  downstreamLimit: z.int().min(1).optional().describe('The most consumers that whatever they call can bear'),
  utilisation: z
    .number(SHARE)
    .min(0.05, SHARE)
    .max(1, SHARE)
    .optional()
    .describe('The share of their time that consumers should be busy. Left out, 0.7'),
})

export type Rule = z.output<typeof rule>
