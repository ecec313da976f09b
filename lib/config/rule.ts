import { z } from 'zod'
import { duration } from './duration.ts'
import { list, name } from './fields.ts'
import { flowPattern } from './pattern.ts'

export const rule = z.strictObject({
  name,
  match: flowPattern,
  sla: duration('1s'),
  notify: list(name).default([]),
})

export type Rule = z.output<typeof rule>
