import type { FormField } from '@/lib/api/published.ts'

/** The settings as they were typed into `fields`. The server judges them. */
export function readSettings(data: FormData, path: string, fields: FormField[]): Record<string, unknown> {
  return Object.fromEntries(fields.map((field) => [field.key, readField(data, `${path}.${field.key}`, field)]))
}

function readField(data: FormData, path: string, field: FormField): unknown {
  const typed = (name: string): string => String(data.get(name) ?? '')
  if (field.control === 'tls') {
    const pems = ['ca', 'cert', 'key'].map((key) => [key, typed(`${path}.${key}`)]).filter(([, pem]) => pem)
    return pems.length > 0 ? Object.fromEntries(pems) : data.has(path) || undefined
  }
  if (field.control === 'choice') {
    const chosen = field.choices.find(({ value }) => value && value === typed(`${path}.${field.by}`))
    return chosen && { [field.by]: chosen.value, ...readSettings(data, path, chosen.fields) }
  }
  const text = typed(path)
  if (!text) return undefined
  return field.control === 'pairs' ? readPairs(text) : text
}

function readPairs(text: string): Record<string, string> {
  const pairs = text.split(',').filter((pair) => pair.trim())
  return Object.fromEntries(
    pairs.map((pair) => {
      const [name = '', ...value] = pair.split('=')
      return [name.trim(), value.join('=').trim()]
    }),
  )
}
