import { z } from 'zod'
import { configFile } from './file.ts'

type Schema = z.core.JSONSchema.JSONSchema

const PLACEHOLDER: Schema = { type: 'string', pattern: '\\$\\{.+\\}' }
const DIGITS: Schema = { type: 'string', pattern: '^\\d+(\\.\\d+)?$' }
const SWITCH: Schema = {
  type: 'string',
  pattern: `^(${['true', 'yes', 'on', 'false', 'no', 'off'].map(anyCase).join('|')})$`,
}

function anyCase(word: string): string {
  return word.replace(/[a-z-]/g, (letter) => (letter === '-' ? '[-_]' : `[${letter}${letter.toUpperCase()}]`))
}

/**
 * For editors. It knows the keys and the shapes, and never faults a file that the loader takes. The loader fills in
 * placeholders, trims and retypes before it checks text, so what text may say is left to `lagwise check`.
 */
export function configJsonSchema(): Schema {
  const strict = z.toJSONSchema(configFile, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod
      if (def.type === 'pipe' && def.in._zod.def.type === 'transform') jsonSchema.tidied = true
    },
  })
  return { $schema: strict.$schema, title: 'Lagwise configuration', ...orNull(loosen(strict, false)) }
}

/** `tidied` is set under a step that runs before the check, and that may split text into a list or change its case. */
function loosen(schema: Schema, tidiedAbove: boolean): Schema {
  const tidied = tidiedAbove || schema.tidied === true
  const inner = (part: unknown): Schema => loosen(part as Schema, tidied)
  const notes = { description: schema.description, default: schema.default }
  const { type, minimum, maximum } = schema
  const choices = schema.anyOf ?? schema.oneOf
  const words = schema.enum ?? (schema.const === undefined ? undefined : [schema.const])

  if (choices) return { ...notes, anyOf: choices.map(inner) }
  if (words) {
    const respelt: Schema = { type: 'string', pattern: `^\\s*(${words.map(String).map(anyCase).join('|')})\\s*$` }
    return { ...notes, anyOf: [{ enum: words }, PLACEHOLDER, ...(tidied ? [respelt] : [])] }
  }
  if (type === 'string' || Array.isArray(type)) return { ...notes, type: ['string', 'number', 'boolean'] }
  if (type === 'boolean') return { ...notes, anyOf: [{ type }, SWITCH, PLACEHOLDER] }
  if (type === 'number' || type === 'integer')
    return { ...notes, anyOf: [{ type, minimum, maximum }, DIGITS, PLACEHOLDER] }
  if (type === 'array') {
    const list: Schema = { type, items: inner(schema.items) }
    return schema.tidied ? { ...notes, anyOf: [list, { type: 'string' }] } : { ...notes, ...list }
  }
  if (type !== 'object') return notes

  const { properties = {}, required, additionalProperties: others } = schema
  const entries = Object.entries(properties).map(([key, part]) => [
    key,
    required?.includes(key) ? inner(part) : orNull(inner(part)),
  ])
  return {
    ...notes,
    type,
    properties: Object.fromEntries(entries),
    required,
    additionalProperties: typeof others === 'object' ? orNull(inner(others)) : others,
  }
}

/** A key with nothing after it is as good as absent. */
function orNull(schema: Schema): Schema {
  if (schema.anyOf) return { ...schema, anyOf: [...schema.anyOf, { type: 'null' }] }
  return schema.type ? { ...schema, type: [schema.type, 'null' as const].flat() } : schema
}
