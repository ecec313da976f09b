import { z } from 'zod'

/** The name of a source, rule or channel. It appears in URLs and labels. */
export const name = z
  .string()
  .trim()
  .min(1, 'A name is needed')
  .max(100)
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u, 'Use letters, digits, spaces, dots, dashes and underscores')

/** A list that may also be written as one value, or as values with commas between. */
export function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[], z.input<Item>[] | string> {
  const split = (value: z.input<Item>[] | string): unknown =>
    typeof value === 'string'
      ? value
          .split(',')
          .map((part) => part.trim())
          .filter((part) => part !== '')
      : value
  return z.preprocess(split, z.array(item).max(1000)) as z.ZodType<z.output<Item>[], z.input<Item>[] | string>
}

export const httpUrl = z.url({ protocol: /^https?$/, error: 'Expected a URL that starts with http:// or https://' })

/** PEM text. Only the config file can read it from disk, with `${file:PATH}`. */
export const tls = z.strictObject({
  ca: z.string().optional(),
  cert: z.string().optional(),
  key: z.string().optional(),
})
