import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { until } from '../../dev/until.ts'
import { kafkaBrokers, kafkajs, uniqueName } from '../support/brokers.ts'
import { openVhost, rabbitmqSource } from './applications.ts'
import { expect, expectAccessible, hydrated, test, visit } from './fixtures.ts'

type AtEnd = (undo: () => unknown) => void

async function createTopic(topic: string, numPartitions: number, atEnd: AtEnd) {
  const admin = kafkajs().admin()
  await admin.connect()
  await admin.createTopics({ waitForLeaders: false, timeout: 60_000, topics: [{ topic, numPartitions }] })
  atEnd(() => admin.deleteTopics({ topics: [topic], timeout: 60_000 }).finally(() => admin.disconnect()))
  await until(() => admin.fetchTopicOffsets(topic))
  return admin
}

/** About 60 messages a second on two partitions, for one consumer that takes 50 ms over each. */
async function startSlowCheckout(atEnd: AtEnd) {
  const [topic, group] = [uniqueName('payments'), uniqueName('checkout')]
  await createTopic(topic, 2, atEnd)
  const producer = kafkajs().producer()
  const consumer = kafkajs().consumer({ groupId: group, maxBytesPerPartition: 500, maxWaitTimeInMs: 100 })
  await Promise.all([producer.connect(), consumer.connect()])
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ autoCommitThreshold: 1, eachMessage: () => sleep(50) })
  let running = true
  const sending = (async () => {
    const messages = Array.from({ length: 12 }, (_, index) => ({ partition: index % 2, value: 'paid' }))
    while (running) await Promise.all([producer.send({ topic, messages }), sleep(200)])
  })()
  atEnd(async () => {
    running = false
    await sending
    await Promise.all([producer.disconnect(), consumer.disconnect()])
  })
  return { topic, group }
}

const kafkaSource = (topic: string) => ({ name: 'events', kafka: { brokers: kafkaBrokers() }, include: [{ topic }] })

test('a flow under capacity: its countdown, its projection and the consumers it needs', async ({
  page,
  serve,
  atEnd,
}) => {
  const { topic, group } = await startSlowCheckout(atEnd)
  const rules = [{ name: 'checkout', match: { group }, sla: '2m' }]
  const lagwise = await serve({ config: { sources: [kafkaSource(topic)], rules } })
  await visit(page, lagwise, '/')
  const incident = page.getByRole('list', { name: 'Incidents' }).getByRole('listitem')
  await expect(incident).toContainText(/to breach of 2 min SLA.*At risk.*not keeping up/, { timeout: 120_000 })
  await expect(page).toHaveTitle(/^\(\d+ firing\) Overview/)
  await expectAccessible(page)

  await incident.getByRole('link').click()
  await expect(page.getByRole('region', { name: 'Diagnosis' })).toContainText('not keeping up')
  const whatIf = page.locator('#what-if')
  await expect(whatIf).toContainText(/With 2 partitions, \d+ consumers? would idle\. Three ways out/)
  const waiting = page.getByRole('figure', { name: 'Waiting' })
  await expect(waiting.getByText('SLA 2 min')).toBeVisible()
  await expect(waiting.locator('.series-projected path')).toBeVisible()
  await expect(waiting.locator('[data-mark=critical]')).toBeVisible()
  await expect(page.getByRole('table', { name: 'Partitions' }).getByRole('row', { name: /lagwise-test/ })).toHaveCount(
    2,
  )
  await expectAccessible(page)

  await test.step('a figure gives its method to the keyboard', async () => {
    await page.getByRole('button', { name: 'Breach in', exact: true }).press('Tab')
    await expect(page.getByRole('tooltip')).toContainText('Forecast from present arrivals and capacity')
    await page.keyboard.press('Escape')
    await expect(page.getByRole('tooltip')).toBeHidden()
  })

  await test.step('a what-if redraws the projection, and is a link', async () => {
    await whatIf.getByLabel('Time per message').fill('2')
    await expect(whatIf).toContainText('Stays within the SLA')
    await expect(waiting.locator('.series-whatIf path')).toBeAttached()
    await whatIf.getByRole('button', { name: '×20' }).click()
    await expect(whatIf).toContainText('Breaks the SLA in')
    await expect(page).toHaveURL(/arrivals=20/)
    await page.reload()
    await hydrated(page)
    await expect(whatIf.getByLabel('Time per message')).toHaveValue('2')
    await whatIf.getByRole('button', { name: 'Reset' }).click()
    await expect(waiting.locator('.series-whatIf')).toHaveCount(0)
  })

  await test.step('the charts share a cursor, dragging zooms, and Back undoes it', async () => {
    await page.getByRole('button', { name: 'Type a range' }).click()
    await page.getByLabel('From', { exact: true }).fill('now-30s')
    await page.getByRole('button', { name: 'Show', exact: true }).click()
    await expect(page).toHaveURL(/from=now-30s/)
    await expect(waiting.getByText(/^\d\d:\d\d:\d\d$/).first()).toBeVisible()
    await waiting.scrollIntoViewIfNeeded()
    const box = (await waiting.boundingBox())!
    await page.mouse.move(box.x + box.width * 0.5, box.y + 150, { steps: 4 })
    await expect(page.getByRole('figure', { name: 'Backlog' }).locator('.recharts-tooltip-wrapper')).toContainText(
      /Backlog\d/,
    )
    await page.mouse.down()
    await page.mouse.move(box.x + box.width * 0.66, box.y + 150, { steps: 4 })
    await expect(waiting.locator('.recharts-reference-area')).toBeVisible()
    await page.mouse.up()
    await expect(page).toHaveURL(/from=\d{13}&to=\d{13}/)
    await expect(waiting.locator('.series-projected')).toHaveCount(0)
    await page.goBack()
    await expect(waiting.locator('.series-projected path')).toBeVisible()
  })

  await test.step('a copied link freezes the range, and zooming out widens it', async () => {
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
    await page.getByRole('button', { name: 'Copy link' }).click()
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/from=\d{13}&to=\d{13}/)
    await page.getByRole('button', { name: 'Zoom out' }).click()
    await expect(page).toHaveURL(/from=now-[12]m/)
  })

  await test.step('selected text pauses the page, though not its alarms', async () => {
    const notice = page.getByText('Updates are paused while text is selected')
    const refresh = /\/api\/v1\/flows\/\w+$/
    await page.getByRole('heading', { level: 1 }).selectText()
    await expect(notice).toBeVisible()
    await page.waitForResponse(/\/summary/)
    const asked: string[] = []
    page.on('request', (request) => asked.push(request.url()))
    for (let beat = 0; beat < 2; beat++) await page.waitForResponse(/\/summary/)
    expect(asked.filter((url) => refresh.test(url))).toEqual([])
    await Promise.all([page.waitForRequest(refresh), page.evaluate(() => getSelection()!.empty())])
    await expect(notice).toBeHidden()
  })

  await test.step('the capacity page ranks it, and keeps the choice of UTC', async () => {
    await page.getByRole('button', { name: 'Local time' }).click()
    await page.getByRole('link', { name: 'Capacity' }).click()
    await expect(page).toHaveURL(/\/capacity\?tz=utc/)
    await expect(page.getByRole('row', { name: group })).toContainText(/Short.*×0\.\d.*only 2 partitions/)
    await expectAccessible(page)
    await page.getByRole('link', { name: group }).click()
    await expect(whatIf.getByRole('button', { name: '×3' })).toHaveAttribute('aria-pressed', 'true')
  })
})

test('an abandoned group on 300 partitions is read, retired and restored', async ({
  page,
  serve,
  atEnd,
  allowConsoleError,
}) => {
  allowConsoleError(/status of 400.*yesterday-ish/)
  const [topic, group] = [uniqueName('audit'), uniqueName('old-report')]
  const admin = await createTopic(topic, 300, atEnd)
  const producer = kafkajs().producer()
  await producer.connect()
  await producer.send({ topic, messages: ['a', 'b', 'c'].map((value) => ({ partition: 217, value })) })
  await producer.disconnect()
  const partitions = Array.from({ length: 300 }, (_, partition) => ({ partition, offset: '0' }))
  await admin.setOffsets({ groupId: group, topic, partitions })
  const lagwise = await serve({ config: { sources: [kafkaSource(topic)] } })
  const { id } = await until(async () => (await lagwise.api('GET /flows', {})).items[0])

  await visit(page, lagwise, `/flows/${id}?from=yesterday-ish`)
  await expect(page.getByRole('main').getByRole('alert')).toContainText('from: Expected now')
  await page.getByRole('button', { name: '1h' }).click()
  await expect(page.getByRole('link', { name: 'Set an SLA' })).toHaveAttribute(
    'href',
    `/rules?new=1&source=events&group=${group}&topic=${topic}`,
  )
  const rows = page.getByRole('table', { name: 'Partitions' }).locator('tbody tr')
  await expect(rows.first()).toContainText(/^217/)
  await expect(page.locator('[data-partition]')).toHaveCount(300)
  await expectAccessible(page)
  await page.locator('[data-partition="42"]').click()
  await expect(rows).toHaveText([/^42Caught up/])

  await test.step('offsets that are moved back are marked on the charts', async () => {
    await admin.setOffsets({ groupId: group, topic, partitions: [{ partition: 217, offset: '2' }] })
    await until(async () => (await lagwise.api('GET /flows/{id}', { id })).backlog === 1)
    await admin.setOffsets({ groupId: group, topic, partitions: [{ partition: 217, offset: '0' }] })
    await expect(page.getByRole('figure', { name: 'Waiting' }).locator('[data-mark=reset]')).toBeVisible()
  })

  await test.step('past 1,024 partitions, a cell is the worst of its neighbours', async () => {
    const flow = await lagwise.api('GET /flows/{id}', { id })
    const many = Array.from({ length: 5000 }, (_, n) => ({ ...flow.partitions[0], id: n }))
    many[4003]!.state = 'stalled'
    await page.route(`**/api/v1/flows/${id}`, (route) => route.fulfill({ json: { ...flow, partitions: many } }))
    await expect(page.locator('[data-partition="4003"]')).toHaveText('!')
    await expect(page.locator('[data-partition]')).toHaveCount(1000)
    await page.unrouteAll()
  })

  await page.getByRole('button', { name: 'Retire' }).click()
  await page.getByRole('button', { name: 'Retire flow' }).click()
  await expect(page.getByText('This flow is retired')).toBeVisible()
  await page.getByRole('navigation').getByRole('link', { name: 'Overview' }).click()
  await expect(page.getByText('0 flows on 1 source')).toBeVisible()
  await page.getByRole('button', { name: 'Retired 1' }).click()
  await page.getByRole('link', { name: group }).click()
  await page.getByRole('button', { name: 'Restore' }).click()
  await expect(page.getByText('This flow is retired')).toBeHidden()
  expect((await lagwise.api('GET /flows', {})).total).toBe(1)
})

test('many flows: filtering, paging, folding, the keyboard, and rows that keep still', async ({
  page,
  serve,
  atEnd,
}) => {
  const { vhost, channel } = await openVhost(atEnd)
  const awkward = `<img src=x onerror=alert(1)> 注文 ${'long'.repeat(45)}`
  for (let n = 10; n < 70; n++) await channel.assertQueue(`queue-${n}`)
  await channel.assertQueue(awkward)
  const lagwise = await serve({
    config: { sources: [rabbitmqSource(vhost)], rules: [{ name: 'all', match: {}, sla: '5s' }] },
  })
  await until(async () => (await lagwise.api('GET /flows', { status: ['healthy', 'idle'] })).total === 61)
  const scripts: Promise<Buffer>[] = []
  page.on('response', (response) => response.url().endsWith('.js') && scripts.push(response.body()))
  await visit(page, lagwise, '/')
  page.removeAllListeners('response')
  const gzipped = (await Promise.all(scripts)).reduce((bytes, script) => bytes + gzipSync(script).length, 0)
  expect(gzipped, "the overview's script, gzipped").toBeLessThan(250_000)
  expect(scripts).not.toHaveLength(0)
  const links = page.getByRole('table', { name: 'Flows' }).getByRole('link')
  await expect(links).toHaveCount(50)
  await page.getByRole('button', { name: 'Next page' }).click()
  await expect(links).toHaveCount(11)

  await test.step('a name stays text, and breaks no layout', async () => {
    await page.keyboard.press('/')
    await page.keyboard.type('注文')
    await expect(links).toHaveText([`${awkward} in ${vhost}`])
    await expect(page).toHaveURL(/\/\?q=[^&]+$/)
    await expectAccessible(page)
    await page.getByRole('searchbox').blur()
    await page.keyboard.press('j')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('heading', { level: 1 })).toContainText(awkward)
    await expectAccessible(page)
  })

  await test.step('? lists the keys, and Ctrl+K finds a flow', async () => {
    await page.keyboard.press('?')
    await expect(page.getByRole('dialog')).toContainText('Next and previous row')
    await page.keyboard.press('Escape')
    await expect(page.getByRole('dialog')).toBeHidden()
    await page.keyboard.press('Control+k')
    await page.keyboard.type('queue-33 tasks')
    await expect(page.getByRole('option')).toHaveText([/^queue-33/])
    await expectAccessible(page)
    await page.keyboard.press('Enter')
    await expect(page.getByRole('heading', { level: 1 })).toContainText('queue-33')
  })

  await test.step('a flow that turns late waits for the pointer to leave before it rises', async () => {
    await page.keyboard.press('g')
    await page.keyboard.press('o')
    const pointedAt = links.nth(5)
    const name = (await pointedAt.textContent())!
    const box = (await pointedAt.boundingBox())!
    await pointedAt.hover()
    channel.sendToQueue(name.split(' in ')[0]!, Buffer.from('nobody takes this'))
    let nudge = 0
    await expect(async () => {
      await page.mouse.move(box.x + 10 + (nudge++ % 2), box.y + 5)
      await expect(page.getByRole('heading', { name: '1 flow is late' })).toBeVisible({ timeout: 500 })
      await expect(page.getByRole('row', { name })).toContainText('Late', { timeout: 500 })
    }).toPass()
    await expect(pointedAt).toHaveText(name)
    expect(await pointedAt.boundingBox()).toEqual(box)
    await page.mouse.move(0, 0)
    await expect(links.first()).toHaveText(name)

    await page.reload()
    await hydrated(page)
    await expect(links).toHaveText([name])
    await page.getByRole('button', { name: 'Show 60 healthy or idle flows' }).click()
    await expect(links).toHaveCount(50)
  })
})

test('a queue shows the way through its retry tier to its DLQ', async ({ page, serve, atEnd, allowConsoleError }) => {
  const { vhost, channel } = await openVhost(atEnd)
  await channel.assertQueue('emails.dlq')
  await channel.assertQueue('emails', { deadLetterExchange: '', deadLetterRoutingKey: 'emails.dlq' })
  await channel.assertQueue('emails.retry', {
    messageTtl: 60_000,
    deadLetterExchange: '',
    deadLetterRoutingKey: 'emails',
  })
  const lagwise = await serve({ config: { sources: [rabbitmqSource(vhost)] } })
  const { id } = await until(async () =>
    (await lagwise.api('GET /flows', {})).items.find(({ queue }) => queue === 'emails'),
  )
  await visit(page, lagwise, `/flows/${id}`)
  const steps = page.locator('section', { hasText: 'Where failures go' }).getByRole('link')
  await expect(steps).toHaveText([/^Flowemails/, /^Retry tier, 1 minemails\.retry/, /^DLQemails\.dlq/])
  await expect(steps.last()).toHaveAttribute('href', /^\/dlqs\/\w+$/)
  await expectAccessible(page)

  allowConsoleError(/status of 404/)
  await channel.deleteQueue('emails')
  await expect(page.getByRole('main').getByRole('alert')).toContainText('There is no such flow')
  await page.reload()
  await expect(page.getByRole('heading', { name: 'Nothing is at this address' })).toBeVisible()
})

test('flows are grouped by owner, and a group opens as a filter', async ({ page, serve, atEnd }) => {
  const { vhost, channel } = await openVhost(atEnd)
  for (const queue of ['billing-invoices', 'billing-refunds', 'thumbnails', 'stray']) await channel.assertQueue(queue)
  const rules = [{ name: 'media', match: { queue: 'thumbnails' }, sla: '5m', owner: 'media team' }]
  const lagwise = await serve({
    config: { sources: [rabbitmqSource(vhost)], rules, alerting: { ownerFrom: '{owner}-{app}' } },
  })
  await visit(page, lagwise, '/')
  await page.getByLabel('Group by').selectOption('owner')
  const owners = page.getByRole('table', { name: 'Flows by owner' })
  await expect
    .poll(async () => (await owners.getByRole('link').allTextContents()).sort())
    .toEqual(['No owner', 'billing', 'media team'])
  await expectAccessible(page)

  const flows = page.getByRole('table', { name: 'Flows', exact: true }).getByRole('link')
  await owners.getByRole('link', { name: 'billing' }).click()
  await expect(flows).toHaveText([/^billing-/, /^billing-/])
  await page.goBack()
  await owners.getByRole('link', { name: 'No owner' }).click()
  await expect(flows).toHaveText([/^stray/])
  await expectAccessible(page)
  await page.getByRole('button', { name: 'No owner' }).click()
  await expect(flows).toHaveCount(4)
})
