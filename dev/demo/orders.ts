// The shop's messages, the flaws that some of them have, and the handlers that trip over those.

export interface Order {
  orderId: string
  placedAt: string
  customer: { id: string; email: string; country: string }
  items: { sku: string; quantity: number }[]
  total: { cents: number; currency: string }
}

type Flaw = 'bad-luck' | 'currency' | 'country' | 'quantity' | 'email' | 'truncated'

/** One order in 80 (1.25%) is flawed, with the flaws of its flow in turn. */
const FLAWED_EVERY = 80
/** Nothing else bounds a DLQ that is never emptied. This many take about five hours. */
const MOST_FLAWED = 5_000

const COUNTRIES = ['DE', 'FR', 'NL', 'ES', 'IE', 'PT', 'AT']

export function order(serial: number): Order {
  const customer = 1000 + ((serial * 37) % 9000)
  return {
    orderId: `ORD-${100_000 + serial}`,
    placedAt: new Date().toISOString(),
    customer: {
      id: `CUS-${customer}`,
      email: `customer${customer}@example.com`,
      country: COUNTRIES[serial % COUNTRIES.length] ?? 'DE',
    },
    items: [{ sku: `SKU-${2000 + ((serial * 13) % 700)}`, quantity: 1 + (serial % 3) }],
    total: { cents: 990 + ((serial * 731) % 24_000), currency: 'EUR' },
  }
}

export function truncated(json: string): string {
  return json.slice(0, json.indexOf('@'))
}

/** A flow that dead-letters: what its producer writes, and what its consumer does. */
export interface FailingFlow {
  write(serial: number): string
  handle(order: Order): void
}

export function billing(): FailingFlow {
  return failingFlow(
    ['bad-luck', 'currency', 'bad-luck', 'country', 'truncated', 'bad-luck', 'currency'],
    ({ orderId }) => failure('TimeoutError', `Tax service did not answer within 2000 ms for order ${orderId}`),
    function issueInvoice({ orderId, customer, total }: Order): void {
      if (total.currency !== 'EUR') {
        throw failure('UnsupportedCurrencyError', `No exchange rate for ${total.currency} on order ${orderId}`)
      }
      if (!customer.country) throw failure('ValidationError', `Order ${orderId} has no billing country`)
    },
  )
}

export function mailer(): FailingFlow {
  return failingFlow(
    ['bad-luck', 'email', 'truncated', 'bad-luck', 'country', 'bad-luck', 'email'],
    () => failure('SmtpError', '421 4.3.2 Service not available, try again later'),
    function sendReceipt({ orderId, customer }: Order): void {
      if (!customer.email.includes('@')) {
        throw failure('InvalidRecipientError', `The address of customer ${customer.id} has no domain`)
      }
      if (!customer.country)
        throw failure('TemplateError', `No receipt template for order ${orderId}: country is empty`)
    },
  )
}

export function refunder(): FailingFlow {
  return failingFlow(
    ['bad-luck', 'quantity', 'bad-luck', 'currency', 'truncated', 'bad-luck', 'quantity'],
    ({ orderId }) => failure('GatewayError', `Payment gateway answered 503 Service Unavailable for order ${orderId}`),
    function refund({ orderId, items, total }: Order): void {
      if (items.some((item) => item.quantity < 1)) {
        throw failure('ValidationError', `Order ${orderId} returns a quantity below 1`)
      }
      if (total.currency !== 'EUR') {
        throw failure('CurrencyMismatchError', `Order ${orderId} was paid in EUR, not ${total.currency}`)
      }
    },
  )
}

/** The next `count` orders meet a locked ledger: a cause that the DLQ has not had, and that a re-drive clears. */
export function withLedger(flow: FailingFlow): FailingFlow & { lock(count: number): void } {
  let toRefuse = 0
  return {
    write: flow.write,
    lock(count: number): void {
      toRefuse = count
    },
    handle(received: Order): void {
      flow.handle(received)
      if (toRefuse === 0) return
      toRefuse--
      throw failure('LedgerLockedError', `Timed out waiting for the ledger's lock to book order ${received.orderId}`)
    },
  }
}

/** An unlucky order is sound but meets an outage, once, so it succeeds when re-driven. Other flaws fail every time. */
function failingFlow(flaws: Flaw[], outage: (order: Order) => Error, work: (order: Order) => void): FailingFlow {
  const unlucky = new Set<string>()
  return {
    write(serial: number): string {
      const turn = serial / FLAWED_EVERY
      const flaw = Number.isInteger(turn) && turn < MOST_FLAWED ? flaws[turn % flaws.length] : undefined
      const written = order(serial)
      if (flaw === 'bad-luck') unlucky.add(written.orderId)
      if (flaw === 'currency') written.total.currency = 'CHF'
      if (flaw === 'country') written.customer.country = ''
      if (flaw === 'email') written.customer.email = written.customer.email.replace('@', '.')
      if (flaw === 'quantity') written.items = written.items.map((item) => ({ ...item, quantity: -1 }))
      const json = JSON.stringify(written)
      return flaw === 'truncated' ? truncated(json) : json
    },
    handle(received: Order): void {
      if (unlucky.delete(received.orderId)) throw outage(received)
      work(received)
    },
  }
}

function failure(name: string, message: string): Error {
  const error = Object.assign(new Error(message), { name })
  Error.captureStackTrace(error, failure)
  return error
}
