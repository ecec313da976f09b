import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import Provider from 'oidc-provider'

/** A real OpenID provider on loopback. Whoever is in `people` signs in there by their key, with any password. */
export async function startProvider(lagwiseUrl: string, { claimsInIdToken = false } = {}) {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const people: Record<string, object> = {}
  const client = { clientId: 'lagwise', clientSecret: 'a secret+of/the:client' }
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: client.clientId,
        client_secret: client.clientSecret,
        redirect_uris: [`${lagwiseUrl}/api/auth/callback/oidc`],
      },
    ],
    claims: { email: ['email', 'email_verified'], profile: ['name', 'groups', 'realm_access'] },
    conformIdTokenClaims: !claimsInIdToken,
    pkce: { required: () => true },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  })
  // Its own pages ask for a font and an icon, and a test calls nothing beyond loopback.
  provider.use(async (context, next) => {
    await next()
    if (typeof context.body === 'string')
      context.body = context.body
        .replace(/@import url\(.*?\);/g, '')
        .replace('<head>', '<head><link rel="icon" href="data:,">')
  })
  const state = { away: false }
  const answer = provider.callback()
  server.on('request', (request, response) => (state.away ? response.writeHead(503).end() : answer(request, response)))
  return {
    people,
    state,
    settings: { issuer, ...client },
    stop() {
      server.closeAllConnections()
      return new Promise((resolve) => server.close(resolve))
    },
  }
}
