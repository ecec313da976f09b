import { afterAll, expect, test } from 'vitest'
import { unwrapReport } from '../../../lib/dead-letters/conventions/easynetq-report.ts'
import { dlqDriver, rabbitStage } from '../../support/dead-letters.ts'
import { startInProcess } from '../../support/lagwise.ts'

const stage = await rabbitStage()
const lagwise = await startInProcess({ config: { sources: [stage.source()] } })
afterAll(async () => {
  await lagwise.stop()
  await stage.close()
})

const ORDER = '{"name":"Åse"}'
const base64 = (text: string) => Buffer.from(text).toString('base64')

/** An error report as EasyNetQ's System.Text.Json serializer lays it out. */
function report(queue: string, message: string, properties: object = {}) {
  const fields = { RoutingKey: 'orders.created', Exchange: 'shop', Queue: queue, Exception: 'System.Exception: bad' }
  return JSON.stringify({ ...fields, Message: message, DateTime: '2026-01-01T00:00:00Z', BasicProperties: properties })
}

test('a re-drive sends the message inside a report, and leaves those that it cannot unwrap exactly', async () => {
  const { queue, dlq: name } = await stage.queueWithDlq('classic')
  const properties = {
    ContentType: 'application/json',
    DeliveryMode: 2,
    Type: 'Shop.Order, Shop',
    Expiration: '1.00:00:01.5000000',
    Timestamp: 1_800_000_000,
    Headers: {
      tenant: { Type: 14, Value: base64('acme') },
      tags: {
        Type: 15,
        Value: [
          { Type: 6, Value: -7 },
          { Type: 16, Value: { on: { Type: 2, Value: true } } },
        ],
      },
      'x-delivery-count': { Type: 8, Value: 3 },
      'x-lagwise-redrive-count': { Type: 14, Value: base64('1') },
    },
  }
  const reports = [
    report(queue, ORDER, properties),
    report(queue, base64(ORDER)),
    report(queue, 'damaged \ufffd'),
    report(queue, 'abcd'),
    report(queue, ORDER, { Headers: { untyped: 'YWNtZQ==' } }),
    report(queue, ORDER, { Headers: { price: { Type: 11, Value: 1.5 } } }),
  ]
  for (const body of reports)
    stage.channel.sendToQueue(name, Buffer.from(body), { type: 'EasyNetQ.SystemMessages.Error, EasyNetQ' })
  await stage.channel.waitForConfirms()
  const dlq = dlqDriver(lagwise.api, name)
  await dlq.scan()
  const ids = [(await dlq.messages()).items[0]!.id]
  await expect(dlq.preview({ select: { ids }, edit: { body: '{}' } })).rejects.toThrow(/cannot be edited/)

  expect((await dlq.redrive({ select: { all: true } })).counts).toMatchObject({ succeeded: 2, failed: 4 })
  expect(await stage.depth(name)).toBe(4)
  const sent = await stage.drain(queue)
  expect(sent.map(({ content, fields }) => `${fields.routingKey} ${content}`)).toEqual([
    `orders.created ${ORDER}`,
    `orders.created ${ORDER}`,
  ])
  expect(sent[0]!.properties).toMatchObject({
    contentType: 'application/json',
    deliveryMode: 2,
    type: 'Shop.Order, Shop',
    expiration: '86401500',
    timestamp: 1_800_000_000,
    headers: { tenant: 'acme', tags: [-7, { on: true }], 'x-lagwise-redrive-count': '2' },
  })
  expect(sent[0]!.properties.headers).not.toHaveProperty('x-delivery-count')
})

test('a 64-bit header keeps every digit', () => {
  const text = report('orders', ORDER, { Headers: { ticks: { Type: 8, Value: 0 } } })
  const body = Buffer.from(text.replace('"Value":0', '"Value":639028224000000001'))
  const value = Buffer.alloc(8)
  value.writeBigInt64BE(639028224000000001n)
  expect(unwrapReport({ key: null, body, headers: [], timestampMs: null })).toMatchObject({
    headers: [{ type: 'l', value }],
  })
})
