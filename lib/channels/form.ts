import { z } from 'zod'

const formField = z.object({
  key: z.string().describe('The setting that it fills'),
  label: z.string(),
  control: z
    .union([z.enum(['password', 'lines']), z.array(z.object({ value: z.string(), label: z.string() }))])
    .optional()
    .describe('Left out, one line of text'),
  optional: z.boolean().optional(),
  half: z.boolean().optional().describe('Shares its line with the next'),
  placeholder: z.string().optional(),
  hint: z.string().optional(),
})

export type FormField = z.infer<typeof formField>

/** How the browser asks for a kind's settings. */
export const channelForm = z.object({ label: z.string(), about: z.string(), fields: z.array(formField) })

export type ChannelForm = z.infer<typeof channelForm>

export const BEARER_FIELD: FormField = {
  key: 'bearerToken',
  label: 'Bearer token',
  control: 'password',
  optional: true,
}
