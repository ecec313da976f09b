import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { until } from '../../../dev/until.ts'
import { browser, holding, joined, PASSWORD, statusOf, withToken } from '../../support/access.ts'
import { startInProcess } from '../../support/lagwise.ts'
import { databaseUrlFor } from '../../support/postgres.ts'

const DAY_MS = 86_400_000

async function start() {
  const lagwise = await startInProcess({ worker: false })
  onTestFinished(() => lagwise.stop())
  return lagwise
}

function later(ms: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms })
  onTestFinished(() => void vi.useRealTimers())
}

test('a link works once, for a day, and until another is made', async () => {
  const { api, url } = await start()
  const first = await api('POST /users', { email: ' New@Example.com ', grants: [{ role: 'viewer' }] })
  expect(await statusOf(api('POST /users', { email: 'new@example.com', grants: [{ role: 'admin' }] }))).toBe(409)
  expect((await api('GET /users', {})).items).toMatchObject([{ email: 'new@example.com', kind: 'invited' }])
  const second = await api('POST /users/{id}/links', { id: first.id })
  expect(await browser(url).join(first.link)).toBe(401)

  const [one, other] = [browser(url), browser(url)]
  expect((await Promise.all([one.join(second.link), other.join(second.link)])).sort()).toEqual([200, 401])
  expect(await browser(url).signIn('new@example.com')).toBe(200)

  const third = await api('POST /users/{id}/links', { id: first.id })
  later(DAY_MS + 1000)
  expect(await browser(url).join(third.link)).toBe(401)
})

test("the first admin's link and an invitation cannot stand in for each other", async () => {
  const { api, url, setupLink } = await start()
  const { link } = await api('POST /users', { email: 'new@example.com', grants: [{ role: 'viewer' }] })
  const person = { name: 'New', email: 'new@example.com', password: PASSWORD }
  const token = new URL(link).searchParams.get('token')
  expect(await browser(url).status('POST', '/api/auth/setup', { ...person, token })).toBe(401)
  expect(await browser(url).join(setupLink!)).toBe(401)
})

test('changing a password needs the present one, and ends the other sessions', async () => {
  const lagwise = await start()
  const person = await joined(lagwise, 'one@example.com', { role: 'viewer' })
  const elsewhere = browser(lagwise.url)
  await elsewhere.signIn(person.email)
  const change = (current: string) => person.status('POST', '/api/auth/password', { current, password: 'another one' })
  expect(await change('a guess')).toBe(400)
  expect(await elsewhere.actor()).not.toBeNull()
  expect(await change(PASSWORD)).toBe(200)
  expect([await person.actor(), await elsewhere.actor()]).toMatchObject([{ name: person.email }, null])
  expect([await elsewhere.signIn(person.email), await elsewhere.signIn(person.email, 'another one')]).toEqual([
    401, 200,
  ])
})

test("new grants hold at once for a person's sessions and tokens, and removal ends both", async () => {
  const lagwise = await start()
  const person = await joined(lagwise, 'one@example.com', { role: 'operator' })
  const { token } = await person.json('POST', '/api/v1/tokens', { name: 'script', grants: [{ role: 'operator' }] })
  const script = () => withToken(lagwise, token)('GET /summary', {})
  expect((await script()).actor).toMatchObject({ name: 'script (token of one@example.com)', role: 'operator' })

  const grants = [{ role: 'viewer' as const, match: { source: 'events' } }]
  await lagwise.api('PUT /users/{id}', { id: person.id, grants })
  expect([(await person.actor()).grants, (await script()).actor.grants]).toEqual([grants, grants])
  await lagwise.api('PUT /users/{id}', { id: person.id, grants: [{ role: 'admin' }] })
  expect((await script()).actor.role).toBe('operator')

  await joined(lagwise, 'admin@example.com', { role: 'admin' })
  await lagwise.api('DELETE /users/{id}', { id: person.id })
  expect([await person.actor(), await statusOf(script()), await person.signIn(person.email)]).toEqual([null, 401, 401])
})

test('the last admin who can sign in stays', async () => {
  const lagwise = await start()
  const { api } = lagwise
  const admins = [
    await joined(lagwise, 'a@example.com', { role: 'admin' }),
    await joined(lagwise, 'b@example.com', { role: 'admin' }),
  ]
  await api('POST /users', { email: 'invited@example.com', grants: [{ role: 'admin' }] })
  const removals = await Promise.all(admins.map(({ id }) => statusOf(api('DELETE /users/{id}', { id }))))
  expect(removals.toSorted()).toEqual([200, 409])
  const { id } = admins[removals.indexOf(409)]!
  expect(await statusOf(api('PUT /users/{id}', { id, grants: [{ role: 'operator' }] }))).toBe(409)
})

test('a token has no more than its maker, makes no other, and is managed by its maker or an admin', async () => {
  const lagwise = await start()
  const match = { topic: 'orders*' }
  const person = await joined(lagwise, 'one@example.com', { role: 'operator', match })
  const make = (grant: object) => person.send('POST', '/api/v1/tokens', { name: 'script', grants: [grant] })
  for (const grant of [{ role: 'admin' }, { role: 'viewer' }, { role: 'operator', match, unmask: true }])
    expect((await make(grant)).status).toBe(403)
  const made = await (await make({ role: 'viewer', match: { topic: 'orders.DLT' } })).json()
  expect((await make({ role: 'viewer', match })).status).toBe(409)

  const script = withToken(lagwise, made.token)
  expect(await statusOf(script('POST /tokens', { name: 'heir', grants: made.grants }))).toBe(403)
  const other = await joined(lagwise, 'other@example.com', { role: 'operator' })
  expect((await other.json('GET', '/api/v1/tokens')).items).toEqual([])
  expect(await other.status('DELETE', `/api/v1/tokens/${made.id}`)).toBe(404)
  expect((await lagwise.api('GET /tokens', {})).items).toMatchObject([{ id: made.id }])
  expect(await person.status('DELETE', `/api/v1/tokens/${made.id}`)).toBe(200)
  expect(await statusOf(script('GET /summary', {}))).toBe(401)
})

test('a token is shown once, notes its use and expires; no secret is stored in clear', async () => {
  const lagwise = await start()
  const { api, store } = lagwise
  const script = await holding(lagwise, { role: 'viewer' })
  const listed = async () => (await api('GET /tokens', {})).items[0]
  expect(await listed()).toMatchObject({ lastUsedAt: null, expired: false })
  await script('GET /flows', {})
  await until(async () => (await listed())?.lastUsedAt)

  await joined(lagwise, 'one@example.com', { role: 'viewer' })
  const { link } = await api('POST /users', { email: 'new@example.com', grants: [{ role: 'viewer' }] })
  const { apiToken, auditEntry, verification, account } = store.db
  const kept = JSON.stringify([
    await listed(),
    await apiToken.findMany(),
    await auditEntry.findMany(),
    await verification.findMany(),
    await account.findMany(),
  ])
  for (const secret of [script.token, link.split('=')[1]!, PASSWORD]) expect(kept).not.toContain(secret)

  later(90 * DAY_MS + 1000)
  expect([await statusOf(script('GET /flows', {})), (await listed())?.expired]).toEqual([401, true])
})

test('guessing at one email locks out neither others nor a browser that its owner has used', async () => {
  const lagwise = await start()
  const target = await joined(lagwise, 'target@example.com', { role: 'viewer' })
  const other = await joined(lagwise, 'other@example.com', { role: 'viewer' })
  await target.send('POST', '/api/auth/sign-out')
  const stranger = browser(lagwise.url)
  const [guesses] = await Promise.all([
    Promise.all(Array.from({ length: 12 }, () => other.signIn(target.email, 'a guess'))),
    Promise.all(Array.from({ length: 320 }, (_, index) => stranger.signIn(`nobody${index}@example.com`))),
  ])
  expect(guesses.filter((status) => status === 429)).toHaveLength(2)
  expect(await stranger.signIn(target.email)).toBe(429)
  expect([await target.signIn(target.email), await browser(lagwise.url).signIn(other.email)]).toEqual([200, 200])
})

test('a second web process gives a guesser no more tries', async () => {
  const first = await start()
  const second = await startInProcess({ dataDir: first.dataDir, worker: false })
  onTestFinished(() => second.stop())
  const { email } = await joined(first, 'target@example.com', { role: 'viewer' })
  const guess = (_: unknown, index: number) => browser((index % 2 ? first : second).url).signIn(email, 'a guess')
  await Promise.all(Array.from({ length: 10 }, guess))
  expect(await browser(second.url).signIn(email)).toBe(401)
  later(61_000)
  expect(await browser(second.url).signIn(email)).toBe(200)
})

test('a token is answered while a writer holds the database', async () => {
  const lagwise = await start()
  const script = await holding(lagwise, { role: 'viewer' })
  const answered = Promise.withResolvers<void>()
  const writing = lagwise.store.write(() => answered.promise)
  await script('GET /flows', {})
  answered.resolve()
  await writing
})

test('a sign-in clears away the sessions that have expired', async () => {
  const lagwise = await start()
  const { email } = await joined(lagwise, 'one@example.com', { role: 'viewer' })
  later(15 * DAY_MS)
  await browser(lagwise.url).signIn(email)
  expect(await lagwise.store.db.session.count()).toBe(1)
})

test('recover-admin works with no server running', async () => {
  const before = await startInProcess({ worker: false })
  const { dataDir } = before
  await joined(before, 'lost@example.com', { role: 'viewer' })
  await before.stop()
  const env = { ...process.env, LAGWISE_DATABASE_URL: await databaseUrlFor(dataDir) }
  const args = ['lib/cli/main.ts', 'recover-admin', 'Lost@example.com', '--data-dir', dataDir]
  const { stdout } = await promisify(execFile)(process.execPath, args, { env })

  const after = await startInProcess({ dataDir, worker: false })
  onTestFinished(() => after.stop())
  const own = browser(after.url)
  expect(await own.join(/http\S+/.exec(stdout)![0], 'a new password')).toBe(200)
  expect(await own.actor()).toMatchObject({ name: 'lost@example.com', role: 'admin' })
  expect(await browser(after.url).signIn('lost@example.com')).toBe(401)
  expect((await after.api('GET /audit', { actor: 'command line' })).items).toMatchObject([
    { action: 'user.recover-admin' },
  ])
})
