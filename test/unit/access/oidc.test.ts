import { expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { parseConfig } from '../../../lib/config/load.ts'
import { applyConfig } from '../../../lib/services/apply-config.ts'
import { browser, joined, statusOf, withToken } from '../../support/access.ts'
import { configText, startInProcess } from '../../support/lagwise.ts'
import { startProvider } from '../../support/oidc.ts'

const groups = {
  platform: [{ role: 'admin' }],
  checkout: [{ role: 'viewer' }, { role: 'operator', match: { topic: 'orders*' } }],
}

async function start(settings: object = {}, options = {}) {
  const port = await freePort()
  const publicUrl = `http://127.0.0.1:${port}`
  const provider = await startProvider(publicUrl, options)
  const oidc = { ...provider.settings, groups, ...settings }
  const lagwise = await startInProcess({ config: { publicUrl, oidc }, worker: false, port })
  onTestFinished(async () => void (await Promise.all([lagwise.stop(), provider.stop()])))

  /** Follows redirects and fills in the provider's forms, until it is sent to `stopAt` or one of Lagwise's pages. */
  async function signIn(login: string, { next = '/alerts', stopAt = /$^/ } = {}) {
    const own = browser(publicUrl)
    let url = new URL(`/api/auth/oidc?${new URLSearchParams({ next })}`, publicUrl)
    while ((url.origin !== publicUrl || url.pathname.startsWith('/api/')) && !stopAt.test(url.pathname)) {
      expect(url.hostname).toBe('127.0.0.1')
      let response = await own.send('GET', url.href)
      if (response.status === 200) {
        const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())![1]!
        response = await own.send('POST', url.href, new URLSearchParams({ prompt, login, password: 'any' }))
      }
      url = new URL(response.headers.get('location') ?? expect.fail(await response.text()), url)
    }
    return { ...own, landedAt: url.pathname + url.search }
  }

  const reconfigure = async (config: object) =>
    applyConfig(lagwise.store, parseConfig(configText(config), 'lagwise.yaml', { env: {}, readFile: () => '' }), null)
  return { ...provider, ...lagwise, oidc, signIn, reconfigure }
}

const ONE = { email: 'One@example.com', email_verified: true, name: 'One', groups: ['everyone', 'checkout'] }

test.each([
  ['the userinfo endpoint', {}, {}, ONE],
  ['the ID token', {}, { claimsInIdToken: true }, ONE],
  [
    'a nested claim',
    { groupsClaim: 'realm_access.roles' },
    {},
    { email: ONE.email, realm_access: { roles: 'checkout' } },
  ],
])('groups from %s give their grants', async (_, settings, options, claims) => {
  const lagwise = await start(settings, options)
  expect(lagwise.setupLink).toBeNull()
  lagwise.people.one = claims
  const person = await lagwise.signIn('one', { next: '/alerts?state=firing' })
  expect(person.landedAt).toBe('/alerts?state=firing')
  expect(await person.actor()).toEqual({ name: 'one@example.com', role: 'operator', grants: groups.checkout })
  expect(await lagwise.store.db.account.findMany()).toMatchObject([{ accessToken: null, idToken: null }])
})

test('groups are read again at each sign-in, and whoever has left them all loses sessions and tokens', async () => {
  const lagwise = await start()
  lagwise.people.one = { ...ONE, groups: ['platform'] }
  const first = await lagwise.signIn('one')
  const { token } = await first.json('POST', '/api/v1/tokens', { name: 'script', grants: [{ role: 'admin' }] })
  const script = withToken(lagwise, token)
  expect(await statusOf(script('GET /users', {}))).toBe(200)

  lagwise.people.one = ONE
  await lagwise.signIn('one')
  expect([(await first.actor()).role, await statusOf(script('GET /users', {}))]).toEqual(['operator', 403])

  lagwise.people.one = { ...ONE, groups: ['everyone'] }
  expect((await lagwise.signIn('one')).landedAt).toBe('/sign-in?error=no-group')
  expect([await first.actor(), await statusOf(script('GET /flows', {}))]).toEqual([null, 401])
})

test('a change to the config file holds for those who are signed in', async () => {
  const lagwise = await start()
  lagwise.people.one = ONE
  const person = await lagwise.signIn('one')
  const publicUrl = lagwise.url
  await lagwise.reconfigure({ publicUrl, oidc: { ...lagwise.oidc, groups: { checkout: [{ role: 'viewer' }] } } })
  expect((await person.actor()).role).toBe('viewer')
  await expect(lagwise.reconfigure({ oidc: lagwise.oidc })).rejects.toThrow('Set publicUrl')
  await lagwise.reconfigure({ publicUrl })
  expect(await person.actor()).toBeNull()
  expect(JSON.stringify(await lagwise.api('GET /audit', {}))).not.toContain(lagwise.oidc.clientSecret)
})

test("nobody gets in without a group and a sound email, or by naming another's email", async () => {
  const lagwise = await start()
  const local = await joined(lagwise, 'admin@example.com', { role: 'admin' })
  lagwise.people.one = ONE
  await lagwise.signIn('one')
  const refused = [
    ['no-group', { email: 'new@example.com', groups: ['constructor', 'Checkout'] }],
    ['no-email', { groups: ONE.groups }],
    ['unverified-email', { ...ONE, email: local.email, email_verified: false }],
    ['email-taken', { email: local.email, groups: ONE.groups }],
    ['email-taken', { ...ONE, email: local.email }],
    ['email-taken', ONE],
  ] as const
  for (const [error, claims] of refused) {
    lagwise.people.other = claims
    const person = await lagwise.signIn('other')
    expect([person.landedAt, await person.actor()]).toEqual([`/sign-in?error=${error}`, null])
  }
  const { items } = await lagwise.api('GET /users', {})
  expect(items).toMatchObject([
    { kind: 'local', grants: [{ role: 'admin' }] },
    { kind: 'oidc', groups: ['checkout'] },
  ])
  expect(await statusOf(lagwise.api('POST /users/{id}/links', { id: items[1]!.id }))).toBe(409)
})

test('a sign-in ends only in the browser that began it, and only at a page of Lagwise', async () => {
  const lagwise = await start()
  lagwise.people.one = ONE
  const halfway = await lagwise.signIn('one', { stopAt: /callback/ })
  const another = browser(lagwise.url)
  expect((await another.send('GET', halfway.landedAt)).headers.get('location')).toMatch(/^\/sign-in\?error=state/)
  expect(await another.actor()).toBeNull()
  for (const next of ['//example.com', 'https://example.com/', '/\\example.com'])
    expect((await lagwise.signIn('one', { next })).landedAt).toBe('/')
})

test('while the provider is away passwords work, and it is used again when it is back', async () => {
  const lagwise = await start()
  lagwise.people.one = ONE
  lagwise.state.away = true
  expect((await lagwise.signIn('one')).landedAt).toBe('/sign-in?error=provider')
  expect(await (await joined(lagwise, 'admin@example.com', { role: 'admin' })).actor()).not.toBeNull()
  lagwise.state.away = false
  expect((await lagwise.signIn('one')).landedAt).toBe('/alerts')
})
