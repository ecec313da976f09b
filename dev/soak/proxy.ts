import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort, LOOPBACK } from '../brokers/ports.ts'

/** What becomes of each piece of a reply on its way back. */
export type Tamper = (bytes: Buffer) => Buffer | Promise<Buffer>

export interface Relay {
  /** As host:port. */
  address: string
  /**
   * Accepts connections and says nothing, until the function that it returns is called. Those that are open by then
   * stay open and silent for good, as they do when a firewall has forgotten them.
   */
  silence(): () => void
  tamper(change: Tamper): () => void
  close(): void
}

/** A TCP proxy on loopback, in front of a server on loopback. */
export async function startRelay(target: string): Promise<Relay> {
  const targetPort = Number(target.split(':').at(-1))
  const cuts = new Set<() => void>()
  const clients = new Set<Socket>()
  let silent = false
  let change: Tamper | null = null

  function join(client: Socket): void {
    const upstream = connect({ port: targetPort, host: LOOPBACK, noDelay: true }).on('error', () => {})
    let replies = Promise.resolve()
    const inTurn = (step: () => unknown): void => {
      replies = replies.then(async () => void (await step()))
    }
    const cut = (): void => {
      cuts.delete(cut)
      client.unpipe(upstream).resume()
      upstream.removeAllListeners('close').destroy()
    }
    cuts.add(cut)
    client.once('close', cut).pipe(upstream)
    upstream.on('data', (bytes: Buffer) => inTurn(async () => client.write(change ? await change(bytes) : bytes)))
    upstream.once('close', () => inTurn(() => client.destroySoon()))
  }

  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client)
    client.on('error', () => {}).once('close', () => clients.delete(client))
    if (silent) client.resume()
    else join(client)
  })
  const port = await freePort()
  await once(server.listen(port, LOOPBACK), 'listening')
  return {
    address: `${LOOPBACK}:${port}`,
    silence(): () => void {
      silent = true
      for (const cut of cuts) cut()
      return (): void => {
        silent = false
      }
    },
    tamper(given: Tamper): () => void {
      change = given
      return (): void => {
        change = null
      }
    },
    close(): void {
      server.close()
      for (const client of clients) client.destroy()
    },
  }
}

export function delayed(ms: number): Tamper {
  return (bytes: Buffer): Promise<Buffer> => sleep(ms, bytes)
}

/** Keeps the length, so that HTTP's framing still holds. */
export function replacing(pattern: RegExp, replace: (found: string) => string): Tamper {
  return (bytes: Buffer): Buffer =>
    Buffer.from(
      bytes.toString('latin1').replace(pattern, (found) => replace(found).padEnd(found.length)),
      'latin1',
    )
}
