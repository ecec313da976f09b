import { z } from 'zod'
import { BROKERS } from '../brokers/index.ts'
import { deadLetterSettings } from './dead-letters.ts'
import { name } from './fields.ts'
import { patternMatches } from './glob.ts'
import { type AddressPattern, addressPattern } from './pattern.ts'

export type SourceKind = keyof typeof BROKERS

export const SOURCE_KINDS = Object.keys(BROKERS) as SourceKind[]

const settingsByKind = Object.fromEntries(SOURCE_KINDS.map((kind) => [kind, BROKERS[kind].settings])) as {
  [Kind in SourceKind]: (typeof BROKERS)[Kind]['settings']
}

export const source = z
  .strictObject({
    name,
    ...z.object(settingsByKind).partial().shape,
    readOnly: z
      .boolean()
      .optional()
      .describe('Refuse all that would change the broker: re-drives, rotation and the like'),
    include: z.array(addressPattern).max(1000).optional(),
    exclude: z.array(addressPattern).max(1000).optional(),
    deadLetters: deadLetterSettings.optional(),
  })
  .refine((value) => SOURCE_KINDS.filter((kind) => value[kind]).length === 1, {
    error: `A source needs exactly one of: ${SOURCE_KINDS.join(', ')}`,
  })

export type Source = z.output<typeof source>

export function kindOf(value: Source): SourceKind {
  return SOURCE_KINDS.find((kind) => value[kind]) as SourceKind
}

/**
 * With `inPart`, an include is judged only on the names given: whether it could admit anything in this vhost, say.
 * Otherwise a DLQ topic, which has no group, needs an include that names its topic.
 */
export function admits({ include, exclude }: Source, address: AddressPattern, inPart = false): boolean {
  const included = (pattern: AddressPattern): boolean => {
    if (!inPart && !(pattern.topic && address.topic)) return patternMatches(pattern, address)
    return patternMatches(Object.fromEntries(Object.entries(pattern).filter(([name]) => name in address)), address)
  }
  return (!include?.length || include.some(included)) && !exclude?.some((pattern) => patternMatches(pattern, address))
}
