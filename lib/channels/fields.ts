import { z } from 'zod'
import { httpUrl, list } from '../config/fields.ts'

export const url = httpUrl.max(4000)

export const token = z
  .string()
  .trim()
  .regex(/^[!-~]{1,4000}$/, 'Expected a token with no spaces')

export function some<Item extends z.ZodType>(item: Item): ReturnType<typeof list<Item>> {
  return list(item).refine((items) => items.length > 0 && items.length <= 50, 'Expected from 1 to 50')
}
