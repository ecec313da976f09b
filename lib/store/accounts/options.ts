import { prismaAdapter } from 'better-auth/adapters/prisma'
import type { BetterAuthOptions } from 'better-auth/minimal'
import type { Store } from '../store.ts'

/** What signing in by password and by OIDC share, so that a session from either is read the same way. */
export function authOptions(store: Store, publicUrl: string, sessionSeconds: number): BetterAuthOptions {
  const hidden = { type: 'string', input: false, required: false } as const
  return {
    baseURL: new URL(publicUrl).origin,
    secret: store.vault.derive('sessions').toString('base64'),
    database: prismaAdapter(store.db, { provider: store.dialect === 'postgres' ? 'postgresql' : 'sqlite' }),
    user: { additionalFields: { grants: hidden, groups: hidden } },
    session: { expiresIn: sessionSeconds, disableSessionRefresh: true },
    advanced: { cookiePrefix: 'lagwise', useSecureCookies: publicUrl.startsWith('https:') },
    // Its own limit trusts X-Forwarded-For, or else puts everyone in one bucket.
    rateLimit: { enabled: false },
    logger: { disabled: true },
    telemetry: { enabled: false },
  }
}
