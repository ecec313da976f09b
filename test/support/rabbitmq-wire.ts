import { on } from 'node:events'
import { connect } from 'node:net'
import { onTestFinished } from 'vitest'
import type { RabbitmqAddress } from '../../dev/brokers/rabbitmq.ts'

export const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
export const bytes = (...parts: (Buffer | string)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)))
export const short = (value: Buffer | string) => bytes(Buffer.of(Buffer.byteLength(value)), value)
export const long = (value: Buffer | string) => bytes(uint(Buffer.byteLength(value), 4), value)

function uint(value: number, length: number) {
  return hex(value.toString(16).padStart(2 * length, '0'))
}

/** An AMQP client that shares no code with Lagwise or amqplib, to witness the bytes that go in and come out. */
export async function wireClient({ amqpUrl, username, password }: RabbitmqAddress, vhost: string) {
  const { hostname, port } = new URL(amqpUrl)
  const socket = connect({ host: hostname, port: Number(port), noDelay: true }).on('error', () => {})
  onTestFinished(() => void socket.destroy())
  const chunks = on(socket, 'data', { close: ['close'] })
  let unread = Buffer.alloc(0)

  async function receive(): Promise<Buffer> {
    while (unread.length < 7 || unread.length < 8 + unread.readUInt32BE(3)) {
      const { value, done } = await chunks.next()
      if (done) throw new Error('The broker closed the connection')
      unread = bytes(unread, value[0])
    }
    const payload = unread.subarray(7, 7 + unread.readUInt32BE(3))
    unread = unread.subarray(8 + payload.length)
    return payload
  }
  function send(type: number, channel: number, payload: Buffer) {
    socket.write(bytes(uint(type, 1), uint(channel, 2), long(payload), hex('ce')))
  }
  function call(channel: number, ...payload: Buffer[]) {
    send(1, channel, bytes(...payload))
    return receive()
  }

  async function take(queue: string, noAck: boolean) {
    const reply = await call(1, hex('003c 0046 0000'), short(queue), Buffer.of(Number(noAck)))
    if (!reply.subarray(0, 4).equals(hex('003c 0047'))) throw new Error(`No message: ${reply}`)
    const header = await receive()
    let body = Buffer.alloc(0)
    while (body.length < header.readBigUInt64BE(4)) body = bytes(body, await receive())
    return { tag: reply.subarray(4, 12), properties: header.subarray(12), body }
  }

  socket.write(bytes('AMQP', hex('00 00 09 01')))
  await receive()
  await call(0, hex('000a 000b'), long(''), short('PLAIN'), long(`\0${username}\0${password}`), short('en_US'))
  send(1, 0, hex('000a 001f 0001 00020000 0000'))
  await call(0, hex('000a 0028'), short(vhost), hex('00 00'))
  await call(1, hex('0014 000a 00'))
  await call(1, hex('0055 000a 00'))

  return {
    async publish(queue: string, properties: Buffer, body: Buffer) {
      send(1, 1, bytes(hex('003c 0028 0000'), short(''), short(queue), hex('00')))
      send(2, 1, bytes(hex('003c 0000'), uint(body.length, 8), properties))
      for (let at = 0; at < body.length; at += 100_000) send(3, 1, body.subarray(at, at + 100_000))
      const reply = await receive()
      if (!reply.subarray(0, 4).equals(hex('003c 0050'))) throw new Error(`Not confirmed: ${reply}`)
    },
    get: (queue: string) => take(queue, true),
    async reject(queue: string) {
      send(1, 1, bytes(hex('003c 005a'), (await take(queue, false)).tag, hex('00')))
    },
  }
}

/** A stream-protocol consumer that starts at the first message, and reads one chunk for each credit it is given. */
export async function streamReader(port: number, vhost: string, stream: string) {
  const socket = connect(port, '127.0.0.1').on('error', () => {})
  onTestFinished(() => void socket.destroy())
  const chunks = on(socket, 'data', { close: ['close'] })
  const text = (value: string) => bytes(uint(Buffer.byteLength(value), 2), value)
  const send = (key: string, ...fields: Buffer[]) => socket.write(long(bytes(hex(`${key} 0001`), ...fields)))
  let received = Buffer.alloc(0)

  async function call(key: string, awaited: string, ...fields: Buffer[]) {
    send(key, uint(1, 4), ...fields)
    while (!received.includes(hex(awaited))) received = bytes(received, (await chunks.next()).value[0])
  }

  await call('0011', '8011 0001', uint(0, 4))
  await call('0012', '8012 0001')
  await call('0013', '0014 0001', text('PLAIN'), long('\0guest\0guest'))
  send('0014', uint(1_048_576, 4), uint(0, 4))
  await call('0015', '8015 0001', text(vhost))
  await call('0007', '8007 0001', hex('01'), text(stream), hex('0001 0001'), uint(0, 4))
  return { credit: (count: number) => send('0009', hex('01'), uint(count, 2)) }
}
