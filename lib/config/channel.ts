import { z } from 'zod'
import { httpUrl, name } from './fields.ts'

export const channel = z.strictObject({ name, webhook: z.strictObject({ url: httpUrl }) })

export type Channel = z.output<typeof channel>
