import { expect, test } from 'vitest'
import { dlqOrigins, retryTier } from '../../../lib/dead-letters/names.ts'

test.each([
  'orders-dlt',
  'orders.DLT',
  'orders.dlq',
  'orders_DLQ',
  'ordersDLQ',
  'orders_error',
  'orders_skipped',
  'orders.XQ',
  'orders.parkingLot',
  'orders-dead-letter',
  'orders.deadletter.queue',
  'dlq.orders',
  'dead-letter-topic-orders',
])('%s is fed by orders', (name) => {
  expect(dlqOrigins(name)?.[0]).toEqual({ base: 'orders' })
})

test.each([
  'error.shop.orders.billing',
  'shop.orders.billing.dlq',
  'shop.orders-billing-dlt',
  'billing.shop.orders.DLT',
])('%s may name a group', (name) => {
  expect(dlqOrigins(name)).toContainEqual({ base: 'shop.orders', group: 'billing' })
})

test.each(['error', 'dlq', 'dead-letters', 'wolverine-dead-letter-queue', 'EasyNetQ_Default_Error_Queue'])(
  '%s is shared',
  (name) => {
    expect(dlqOrigins(name)).toEqual([])
  },
)

test.each(['error-reports', 'error.reports', 'adlt', 'terror', 'app-error', 'dlqs', 'orders', 'orders-retry-0', ''])(
  '"%s" is no DLQ',
  (name) => {
    expect(dlqOrigins(name)).toBeNull()
  },
)

test.each([
  ['orders-retry', null],
  ['orders-retry-2', null],
  ['orders-retry-5000', 5],
  ['orders-retry-5000-1', 5],
  ['orders_retry_250', 0.25],
  ['orders.retry.5m', 300],
  ['orders.DQ', null],
  ['delay_messages_orders_2000_retry', 2],
])('%s holds retries of orders', (name, holdSeconds) => {
  expect(retryTier(name)).toEqual({ base: 'orders', holdSeconds })
})

test.each(['retry', 'orders', 'retry-policies', 'orders-retry-report', 'orders-dlt'])('%s is no retry tier', (name) => {
  expect(retryTier(name)).toBeNull()
})
