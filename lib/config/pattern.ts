import { z } from 'zod'
import { globMatches } from './glob.ts'

const glob = z.string().min(1).max(500).optional()

/** Globs over a flow's names. All that are given must match. */
export const addressPattern = z.strictObject({ group: glob, topic: glob, vhost: glob, queue: glob })

export type AddressPattern = z.infer<typeof addressPattern>

export const flowPattern = addressPattern.extend({ source: glob })

export type FlowPattern = z.infer<typeof flowPattern>

/** A glob over a name that the subject does not have, such as `queue` for a Kafka flow, does not match. */
export function patternMatches(pattern: FlowPattern, names: FlowPattern): boolean {
  for (const key in pattern) {
    const glob = pattern[key as keyof FlowPattern]
    const text = names[key as keyof FlowPattern]
    if (glob !== undefined && (text === undefined || !globMatches(glob, text))) return false
  }
  return true
}
