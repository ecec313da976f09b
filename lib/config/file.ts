import { z } from 'zod'
import { oidc } from './access.ts'
import { alerting } from './alerting.ts'
import { channel } from './channel.ts'
import { duration } from './duration.ts'
import { httpUrl } from './fields.ts'
import { rule } from './rule.ts'
import { source } from './source.ts'

function named<Item extends z.ZodType<{ name: string }>>(item: Item): z.ZodDefault<z.ZodArray<Item>> {
  return z
    .array(item, { error: 'Expected a list, each entry starting with "- name:"' })
    .check(({ value, issues }) => {
      const seen = new Set<string>()
      for (const [index, { name }] of value.entries()) {
        if (seen.has(name))
          issues.push({ code: 'custom', input: name, path: [index, 'name'], message: `"${name}" is used twice` })
        seen.add(name)
      }
    })
    .default([])
}

const publicUrl = httpUrl
  .refine(
    (url) => /^\w+:\/\/[^/?#@]+\/*$/.test(url),
    'Lagwise is served at the root of a host, so give no path or user',
  )
  .overwrite((url) => URL.parse(url)?.origin ?? url)

export const configFile = z
  .strictObject(
    {
      publicUrl: publicUrl.optional(),
      pollInterval: duration('1s').default('10s'),
      sources: named(source),
      rules: named(rule),
      channels: named(channel),
      alerting: alerting.optional(),
      oidc: oidc.optional(),
    },
    {
      error: (issue) =>
        issue.code === 'invalid_type' ? 'Expected keys such as sources, rules and channels' : undefined,
    },
  )
  .refine(({ oidc, publicUrl }) => !oidc || publicUrl, {
    path: ['oidc'],
    error: 'Set publicUrl too, which the provider sends people back to',
  })

export type Config = z.output<typeof configFile>
