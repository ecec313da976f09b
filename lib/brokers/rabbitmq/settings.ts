import { z } from 'zod'
import { list, tls } from '../../config/fields.ts'

function urls(protocol: RegExp, example: string): ReturnType<typeof list<z.ZodURL>> {
  const url = z
    .url({ protocol, hostname: /./, error: `Expected a URL such as ${example}`, abort: true })
    // An unescaped / or # in a password ends the host early, and the rest would be kept and shown as a path.
    .refine((text) => !/^\w+:\/\/[^/?#]*[/?#].*@/.test(text), 'Give the password under "password", not in the URL')
  return list(url).refine((all) => all.length > 0, `Expected a URL such as ${example}`)
}

const typed = z.strictObject({
  managementUrl: urls(/^https?$/, 'http://localhost:15672'),
  amqpUrl: urls(/^amqps?$/, 'amqp://localhost:5672'),
  username: z.string().optional(),
  password: z.string().optional(),
  tls: tls.optional(),
})

export interface RabbitmqSettings {
  /** One for each node, tried in turn. None holds credentials or ends in a slash. */
  managementUrl: string[]
  amqpUrl: string[]
  username: string
  password: string
  tls?: z.output<typeof tls>
}

/** Credentials typed into a URL move to their own keys, so that a URL is always safe to show. */
export const rabbitmqSettings = typed.transform((given, context): RabbitmqSettings => {
  const management = given.managementUrl.map((text) => new URL(text))
  const amqp = given.amqpUrl.map((text) => new URL(text))

  function credential(key: 'username' | 'password'): string {
    const inUrls = [...management, ...amqp].map((url) => unescaped(url[key]))
    const [value = '', other] = new Set([given[key], ...inUrls].filter(Boolean))
    if (value === '') context.addIssue({ code: 'custom', path: [key], message: `A ${key} is needed` })
    if (other)
      context.addIssue({ code: 'custom', path: [key], message: `A URL holds a different ${key}; give one only` })
    return value
  }

  return {
    // What people copy from the address bar or a script ends in #/queues or /api.
    managementUrl: management.map((url) => url.origin + url.pathname.replace(/\/+/g, '/').replace(/(\/api)*\/?$/, '')),
    // A vhost in the path is dropped: a source is the whole cluster, narrowed by its include patterns.
    amqpUrl: amqp.map((url) => `${url.protocol}//${url.host}`),
    username: credential('username'),
    password: credential('password'),
    ...(given.tls && { tls: given.tls }),
  }
})

export function withoutSecrets({ password, tls, ...open }: RabbitmqSettings): Record<string, unknown> {
  return tls ? { ...open, tls: { ca: tls.ca, cert: tls.cert } } : open
}

/** A percent sign that starts no escape stands for itself, as it does for AMQP clients. */
function unescaped(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}
