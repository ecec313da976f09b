import { z } from 'zod'

const glob = z.string().min(1, 'Give a name or a pattern').max(500).optional()

/** Globs over a flow's names. All that are given must match. */
export const addressPattern = z.strictObject({ group: glob, topic: glob, vhost: glob, queue: glob })

export type AddressPattern = z.infer<typeof addressPattern>

export const flowPattern = addressPattern.extend({ source: glob })

export type FlowPattern = z.infer<typeof flowPattern>
