import { once } from 'node:events'
import { connect as connectTcp, createServer, type Socket } from 'node:net'
import { connect } from 'amqplib'
import { freePort } from '../../dev/brokers/ports.ts'
import { createVhost, kafkaBrokers, rabbitmq } from '../support/brokers.ts'
import { expect, expectAccessible, hydrated, test, visit } from './fixtures.ts'

async function vhostWith(queues: string[], atEnd: (undo: () => unknown) => void) {
  const vhost = await createVhost()
  atEnd(vhost.remove)
  const connection = await connect(vhost.amqpUrl)
  const channel = await connection.createChannel()
  for (const queue of queues) await channel.assertQueue(queue)
  await connection.close()
  return vhost.name
}

function rabbitmqSettings() {
  const { managementUrl, amqpUrl, username, password } = rabbitmq()
  return { managementUrl, amqpUrl, username, password }
}

test('a first visit leads from the setup link to a connected Kafka', async ({ page, serve, allowConsoleError }) => {
  allowConsoleError(/status of 40[01]/)
  const lagwise = await serve()
  await page.goto(lagwise.url)
  await expect(page.getByRole('heading', { name: 'Open the setup link' })).toBeVisible()

  await page.goto(await lagwise.setupLink())
  await hydrated(page)
  await expectAccessible(page)
  await page.getByLabel('Name').fill('On call')
  await page.getByLabel('Email').fill('on-call@example.com')
  await page.getByLabel('Password').fill('a long password')
  await page.getByRole('button', { name: 'Create account' }).click()
  await expect(page.getByRole('heading', { name: 'Connect your first source' })).toBeVisible()
  await hydrated(page)

  const brokers = page.getByLabel('Bootstrap brokers')
  await page.getByLabel('Name', { exact: true }).fill('events')
  await brokers.fill('not an address')
  await brokers.press('Enter')
  await expect(brokers).toHaveAccessibleDescription(/Expected host:port/)
  await expect(brokers).toBeFocused()

  await brokers.fill(`127.0.0.1:${await freePort()}`)
  await page.getByRole('button', { name: 'Connect', exact: true }).click()
  await expect(page.getByRole('status').filter({ hasText: 'The connection failed' })).toContainText(/refused/i)
  expect((await lagwise.api('GET /sources', {})).total).toBe(0)
  await expectAccessible(page)

  await brokers.fill(kafkaBrokers().join(', '))
  await page.getByText('Watch only some flows').click()
  await page.getByRole('button', { name: 'Add an include pattern' }).click()
  await page.getByLabel('Include topic').fill('no-such-topic-*')
  await page.getByRole('button', { name: 'Connect', exact: true }).click()
  await expect(page.getByRole('heading', { name: 'No flows yet' })).toBeVisible()
  await expectAccessible(page)

  await test.step('an expired sign-in says so, and signing in returns to the same page', async () => {
    await page.goto(`${lagwise.url}/capacity?factor=20`)
    await hydrated(page)
    await page.context().clearCookies()
    await expect(page).toHaveTitle(/^\(Signed out\)/)
    await page.getByRole('button', { name: 'Sign in' }).click()
    await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible()
    await hydrated(page)
    await page.getByLabel('Email').fill('on-call@example.com')
    await page.getByLabel('Password').fill('the wrong password')
    await page.getByRole('button', { name: 'Sign in' }).click()
    await expect(page.getByRole('main').getByRole('alert')).toContainText(/password/i)
    await expectAccessible(page)
    await page.getByLabel('Password').fill('a long password')
    await page.getByRole('button', { name: 'Sign in' }).click()
    await expect(page.getByRole('button', { name: '×20' })).toHaveAttribute('aria-pressed', 'true')
    await hydrated(page)
    await page.getByRole('button', { name: 'Sign out' }).click()
    await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible()
  })
})

test('a RabbitMQ source is connected, narrowed and removed', async ({ page, serve, atEnd }) => {
  const vhost = await vhostWith(['emails', 'scratch-1'], atEnd)
  const broker = rabbitmqSettings()
  const fromFile = { name: 'declared', kafka: { brokers: kafkaBrokers() }, include: [{ topic: 'no-such-topic' }] }
  const lagwise = await serve({ config: { sources: [fromFile] } })
  await visit(page, lagwise, '/sources/new')
  await page.getByRole('button', { name: 'RabbitMQ' }).click()
  await page.getByLabel('Name', { exact: true }).fill('tasks')
  await page.getByLabel('Management URL').fill(broker.managementUrl)
  await page.getByLabel('AMQP URL').fill(broker.amqpUrl)
  await page.getByLabel('Username').fill(broker.username)
  await page.getByLabel('Password').fill('not the password')
  await page.getByRole('button', { name: 'Test connection' }).click()
  await expect(page.getByRole('status').filter({ hasText: 'The connection failed' })).toContainText(/password/)

  await page.getByLabel('Password').fill(broker.password)
  await page.getByText('Watch only some flows').click()
  await page.getByRole('button', { name: 'Add an include pattern' }).click()
  await page.getByLabel('Include vhost').fill(vhost)
  // Left blank, this must not exclude everything.
  await page.getByRole('button', { name: 'Add an exclude pattern' }).click()
  await page.getByRole('button', { name: 'Connect', exact: true }).click()
  const flows = page.getByRole('table', { name: 'Flows' }).getByRole('link')
  await expect(flows).toHaveCount(2)

  await page.getByRole('link', { name: 'Sources' }).click()
  const declared = page.locator('section', { hasText: 'declared' })
  await expect(declared).toContainText('From the config file')
  await expect(declared.getByRole('button', { name: 'Remove' })).toHaveCount(0)
  await declared.getByRole('button', { name: 'Test connection' }).click()
  await expect(declared).toContainText('The connection works')
  await expectAccessible(page)

  await page.getByRole('link', { name: 'Edit' }).click()
  await expect(page.getByLabel('Include vhost')).toHaveValue(vhost)
  await expect(page.getByLabel('Password')).toHaveValue('')
  await page.getByLabel('Password').fill(broker.password)
  await page.getByRole('button', { name: 'Add an exclude pattern' }).click()
  await page.getByLabel('Exclude queue').fill('scratch-*')
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Save' }).click()
  await page.getByRole('link', { name: '1 flow', exact: true }).click()
  await expect(flows).toHaveText([`emails in ${vhost}`])

  await page.goBack()
  await page.getByRole('button', { name: 'Remove' }).click()
  await page.getByRole('button', { name: 'Remove source' }).click()
  await expect(page.getByRole('heading', { level: 2 })).toHaveText([/^declared/])
})

/** A relay on loopback, which stands for the network between Lagwise and the broker. */
async function relayTo(url: string) {
  const { hostname, port } = new URL(url)
  const sockets = new Set<Socket>()
  const server = createServer((near) => {
    const far = connectTcp(Number(port), hostname)
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}))
    near.pipe(far).pipe(near)
  })
  const nearPort = await freePort()
  const mend = () => once(server.listen(nearPort, '127.0.0.1'), 'listening')
  await mend()
  return {
    url: `http://127.0.0.1:${nearPort}`,
    mend,
    cut() {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}

test('neither a blind source nor a dead Lagwise can pass for healthy', async ({
  page,
  serve,
  atEnd,
  allowConsoleError,
}) => {
  const vhost = await vhostWith(['emails'], atEnd)
  const relay = await relayTo(rabbitmq().managementUrl)
  atEnd(relay.cut)
  const source = { name: 'tasks', rabbitmq: { ...rabbitmqSettings(), managementUrl: relay.url }, include: [{ vhost }] }
  const lagwise = await serve({ config: { sources: [source] } })
  await visit(page, lagwise, '/')
  const favicon = page.locator('link[rel=icon]')
  const allWell = page.getByRole('heading', { name: 'Nothing is late, or about to be' })
  await expect(allWell).toBeVisible()
  await expect(favicon).toHaveAttribute('data-signal', 'calm')

  relay.cut()
  await expect(page.getByRole('banner')).toContainText(/Blind to tasks\. Last data \d+ s ago/)
  await expect(page).toHaveTitle(/^\(Blind/)
  await expect(favicon).toHaveAttribute('data-signal', 'blind')
  await expect(page.getByRole('heading', { name: '1 flow is unknown, and may be late' })).toBeVisible()
  const row = page.getByRole('row', { name: /emails/ })
  await expect(row).toContainText(/(Idle|Healthy) when last seen/)
  await expect(row.getByRole('button')).toHaveText(Array(4).fill('unknown'))
  await expectAccessible(page)

  await relay.mend()
  await expect(allWell).toBeVisible()

  allowConsoleError(/ERR_(CONNECTION|EMPTY)/)
  await lagwise.kill()
  await expect(page.getByRole('banner')).toContainText(
    /Lagwise is not answering\. This page stopped updating \d+ s ago/,
  )
  await expect(page).toHaveTitle(/^\(Not updating\)/)
  await expect(favicon).toHaveAttribute('data-signal', 'blind')
  await expect(allWell).toBeHidden()
  await expect(row).toBeVisible()

  await lagwise.restart()
  await expect(allWell).toBeVisible()
  await expect(page).not.toHaveTitle(/Not updating/)
})
