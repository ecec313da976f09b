import { betterAuth } from 'better-auth/minimal'
import { genericOAuth } from 'better-auth/plugins/generic-oauth'
import { type Claims, groupsIn, personIn, type Refusal } from '../../access/claims.ts'
import type { Oidc } from '../../config/access.ts'
import type { Store } from '../store.ts'
import { authOptions } from './options.ts'
import { createOidcUser, findOidcUserId, noteSignIn, OIDC_PROVIDER, readUsers, writeGroups } from './users.ts'

/** Groups are read at sign-in, so this bounds how long someone who has left one keeps its grants in a browser. */
const SESSION_SECONDS = 12 * 3600

export interface Provider {
  settings: Oidc
  discoveryUrl: string
  /** Given tokens whose ID token has been verified. Null refuses the sign-in. */
  admit(tokens: { idToken?: string; accessToken?: string }): Promise<{ sub: string; email: string } | null>
}

export interface OidcSessions {
  /** Where to send the browser, and the cookies that hold the flow's state. */
  begin(callbackURL: string): Promise<{ url: string; cookies: string[] }>
  /** Answers the provider's redirect with another, and on success a session's cookie. */
  finish(request: Request): Promise<Response>
}

/** The code flow, with PKCE and a nonce. It only ever signs in an account that `admit` has stored. */
export function createOidcSessions(store: Store, publicUrl: string, provider: Provider): OidcSessions {
  const { issuer, clientId, clientSecret, scopes } = provider.settings
  const auth = betterAuth({
    ...authOptions(store, publicUrl, SESSION_SECONDS),
    // With the state in a cookie, a stranger's visits store nothing.
    account: { storeStateStrategy: 'cookie', accountLinking: { enabled: false }, updateAccountOnSignIn: false },
    onAPIError: { errorURL: '/sign-in' },
    plugins: [
      genericOAuth({
        config: [
          {
            providerId: OIDC_PROVIDER,
            discoveryUrl: provider.discoveryUrl,
            // Any header here makes it refuse a redirect to another origin.
            discoveryHeaders: { accept: 'application/json' },
            requireIdTokenVerification: true,
            clientId,
            clientSecret,
            // The one method that every provider must support.
            authentication: clientSecret ? 'basic' : undefined,
            scopes,
            disableSignUp: true,
            accountSubject: ({ profile }) => accountIdOf(issuer, String(profile.sub)),
            async getUserInfo(tokens) {
              const person = await provider.admit(tokens)
              return person && { ...person, emailVerified: false }
            },
          },
        ],
      }),
    ],
  })
  return {
    async begin(callbackURL) {
      const body = { provider: OIDC_PROVIDER, callbackURL }
      const { headers, response } = await auth.api.signInSocial({ body, returnHeaders: true })
      return { url: String(response.url), cookies: headers.getSetCookie() }
    },
    finish: auth.handler,
  }
}

/** A subject is unique only within its issuer. */
function accountIdOf(issuer: string, sub: string): string {
  return `${issuer.replace(/\/+$/, '')} ${sub}`
}

/** Stores what the provider now says of a person. An account is found by its subject, and never by its email. */
export function admitPerson(store: Store, oidc: Oidc, claims: Claims): Promise<{ email: string } | Refusal> {
  const accountId = accountIdOf(oidc.issuer, String(claims.sub))
  const groups = groupsIn(claims, oidc)
  const person = personIn(claims)
  return store.write(async (db) => {
    const knownId = await findOidcUserId(db, accountId)
    // Even when they are refused: that is what ends the sessions and tokens of someone who has left their groups.
    if (knownId) await writeGroups(db, knownId, groups)
    if (groups.length === 0) return 'no-group'
    if (typeof person === 'string') return person
    const [holder] = await readUsers({ db, vault: store.vault }, { email: person.email })
    if (holder && holder.id !== knownId) return 'email-taken'
    await writeGroups(db, knownId ?? (await createOidcUser(db, accountId, person)), groups, person)
    await noteSignIn(db, person.email, { groups })
    return person
  })
}
