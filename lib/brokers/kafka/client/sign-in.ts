import {
  type CallbackWithPromise,
  type ConnectionOptions,
  type SASLOptions,
  saslOAuthBearer,
} from '@platformatic/kafka'
import { z } from 'zod'
import { BrokerError } from '../../broker.ts'
import { networkProblem } from '../../network-problem.ts'
import type { KafkaSettings, SaslSettings } from '../settings.ts'

type OAuthSettings = Extract<SaslSettings, { mechanism: 'oauthbearer' }>

export type Security = Pick<ConnectionOptions, 'tls' | 'sasl'>

const TOKEN_TIMEOUT_MS = 4000

/** The library's timer to sign in again overflows at 25 days, and would then fire without end. */
const LONGEST_SESSION_MS = 7n * 86_400_000n

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().catch(0) })

/** Made once per source, so that its connections share a token. */
export function securityOf({ tls, sasl }: KafkaSettings): Security {
  return { tls: tls === true ? {} : tls || undefined, sasl: sasl && saslOptions(sasl) }
}

function saslOptions(sasl: SaslSettings): SASLOptions {
  switch (sasl.mechanism) {
    case 'oauthbearer':
      return bearer(cachedTokens(sasl), sasl.extensions)
    case 'aws-msk-iam':
      return bearer(() => signForMsk(sasl.region))
    default: {
      const mechanism = sasl.mechanism.toUpperCase() as Uppercase<typeof sasl.mechanism>
      return { mechanism, username: sasl.username, password: sasl.password }
    }
  }
}

function bearer(token: () => Promise<string>, extensions: Record<string, string> = {}): SASLOptions {
  return {
    mechanism: 'OAUTHBEARER',
    token,
    authBytesValidator: rejectChallenge,
    authenticate(_mechanism, connection, api, _username, _password, provider = token, done): void {
      saslOAuthBearer.authenticate(api, connection, provider, extensions, (error, reply) => {
        if (reply && reply.sessionLifetimeMs > LONGEST_SESSION_MS) reply.sessionLifetimeMs = LONGEST_SESSION_MS
        done(error, reply)
      })
    },
  }
}

/** A broker refuses a token by answering "no error" with a JSON status (RFC 7628), which the library takes for a yes. */
function rejectChallenge(answer: Buffer, done: CallbackWithPromise<Buffer>): void {
  done(answer.includes('"status"') ? new Error('The token was refused') : null, answer)
}

function cachedTokens(settings: OAuthSettings): () => Promise<string> {
  let cached: Promise<string> | undefined
  let renewAtMs = 0
  return (): Promise<string> => {
    if (cached && performance.now() < renewAtMs) return cached
    renewAtMs = performance.now() + TOKEN_TIMEOUT_MS
    cached = requestToken(settings).then((token) => {
      // A connection signs in again at 80% of its token's life, and must get a newer one then.
      renewAtMs = performance.now() + (token.expires_in * 1000) / 2
      return token.access_token
    })
    return cached
  }
}

async function requestToken(settings: OAuthSettings): Promise<z.output<typeof tokenReply>> {
  const { tokenUrl, clientId, clientSecret, scope } = settings
  const endpoint = `the token endpoint ${new URL(tokenUrl).host}`
  const credentials = Buffer.from(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)
  const response = await fetch(tokenUrl, {
    method: 'POST',
    headers: { authorization: `Basic ${credentials.toString('base64')}`, accept: 'application/json' },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    redirect: 'manual',
    signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
  }).catch((error: unknown) => {
    const { code = 'unavailable', message = '' } = networkProblem(error, new URL(tokenUrl).host) ?? {}
    const fix = 'Check sasl.tokenUrl. If a private authority signed its certificate, name that in NODE_EXTRA_CA_CERTS.'
    throw new BrokerError({ code, message: `The token endpoint could not be reached. ${message}`.trim(), fix })
  })
  const token = tokenReply.safeParse(await response.json().catch(() => null))
  if (response.ok && token.success) return token.data
  throw new BrokerError({
    code: response.status >= 500 ? 'unavailable' : 'credentials',
    message: `No token came from ${endpoint}, which answered HTTP ${response.status}.`,
    fix: 'Check sasl.tokenUrl, clientId, clientSecret and scope.',
  })
}

async function signForMsk(region: string): Promise<string> {
  const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js')
  try {
    return (await generateAuthToken({ region })).token
  } catch {
    throw new BrokerError({
      code: 'credentials',
      message: 'No AWS credentials were found to sign in to MSK with.',
      fix: 'Give Lagwise an IAM role, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
    })
  }
}
