import { setTimeout as sleep } from 'node:timers/promises'
import { type API, apiVersionsV1, Connection, protocolAPIsById, ResponseError } from '@platformatic/kafka'
import { type Address, formatAddress } from '../settings.ts'
import { Fault, THROTTLED } from './fault.ts'
import { linkProblem, type Progress } from './link-problem.ts'
import type { Security } from './sign-in.ts'

const CLIENT_ID = 'lagwise'
const CONNECT_TIMEOUT_MS = 6000

/** How long callers wait for a broker that has just failed, so that a silent one does not hold up every poll. */
const RECONNECT_GRACE_MS = 1000

interface Session {
  connection: Connection
  progress: Progress
  versions: Map<number, { minVersion: number; maxVersion: number }>
  /** The library fails requests with "Connection closed", and gives the real reason only as an event. */
  errors: unknown[]
}

/** The connection to one broker. It opens on first use, and again after any failure. */
export class Link {
  readonly name: string
  requests = 0
  /** How long the broker's quotas have held this connection back, in all. */
  throttledMs = 0
  readonly #address: Address
  readonly #security: Security
  readonly #requestTimeoutMs: number
  #session: Session | undefined
  #opening: Promise<Session | Fault> | undefined
  #failure: Fault | undefined
  #mutedUntilMs = 0
  #closed = false

  constructor(address: Address, security: Security, requestTimeoutMs: number) {
    this.name = formatAddress(address)
    this.#address = address
    this.#security = security
    this.#requestTimeoutMs = requestTimeoutMs
  }

  get isOpen(): boolean {
    return (
      this.#opening === undefined && ['connected', 'reauthenticating'].includes(this.#session?.connection.status ?? '')
    )
  }

  async connect(): Promise<Link | Fault> {
    const session = await this.#ready()
    return session instanceof Fault ? session : this
  }

  /** Sends the first of `versions` that this broker speaks. Error codes inside the reply are left for the caller. */
  async call<Args extends unknown[], Reply>(versions: API<Args, Reply>[], ...args: Args): Promise<Reply | Fault> {
    // The broker reads nothing from a connection that it has throttled, so a request sent now could only time out.
    const mutedMs = this.#mutedUntilMs - performance.now()
    if (mutedMs > this.#requestTimeoutMs) return THROTTLED
    if (mutedMs > 0) await sleep(mutedMs)
    const session = await this.#ready()
    if (session instanceof Fault) return session
    const api = versions.find(({ key, version }) => {
      const range = session.versions.get(key)
      return range && range.minVersion <= version && version <= range.maxVersion
    })
    if (!api) return this.#unsupported(versions[0]?.key ?? -1)
    try {
      return await this.#send(session, api, args)
    } catch (error) {
      return this.#fail(session, error)
    }
  }

  close(): void {
    this.#closed = true
    if (this.#session) end(this.#session)
  }

  async #ready(): Promise<Session | Fault> {
    if (this.#closed) {
      return new Fault({ code: 'unavailable', message: 'The source was closed.', fix: 'Try again.' }, 'CLOSED', false)
    }
    if (this.#session && this.isOpen) return this.#session
    if (!this.#opening) {
      const failure = this.#failure
      const opened = this.#open().finally(() => {
        this.#opening = undefined
      })
      this.#opening = failure ? Promise.race([opened, sleep(RECONNECT_GRACE_MS, failure, { ref: false })]) : opened
    }
    return this.#opening
  }

  async #open(): Promise<Session | Fault> {
    // After a refused sign-in, the library only half closes its socket.
    if (this.#session) end(this.#session)
    const timeouts = { connectTimeout: CONNECT_TIMEOUT_MS, requestTimeout: this.#requestTimeoutMs }
    const connection = new Connection(CLIENT_ID, { ...this.#security, ...timeouts })
    const progress: Progress = { connected: false, answered: 0 }
    const session: Session = { connection, progress, versions: new Map(), errors: [] }
    this.#session = session
    connection.on('error', (error) => session.errors.push(error))
    // When a broker hangs up, the library leaves its timer to sign in again, which makes a dead connection look open.
    connection.once('close', () => end(session))
    try {
      const connected = connection.connect(this.#address.host, this.#address.port)
      connection.socket.once(this.#security.tls ? 'secureConnect' : 'connect', () => {
        progress.connected = true
        connection.socket.prependOnceListener('data', (bytes: Buffer) => {
          progress.greeting = bytes.subarray(0, 1)
          if (bytes[0] !== 0) connection.socket.destroy()
        })
      })
      await connected
      const { apiKeys } = await this.#send(session, apiVersionsV1.api, [CLIENT_ID, '1'])
      session.versions = new Map(apiKeys.map((range) => [range.apiKey, range]))
      this.#failure = undefined
      return session
    } catch (error) {
      return this.#fail(session, error)
    }
  }

  async #send<Args extends unknown[], Reply>(session: Session, api: API<Args, Reply>, args: Args): Promise<Reply> {
    this.requests++
    const reply = await api.async(session.connection, ...args).catch((error: unknown) => {
      // The library throws for one bad partition or group, but the whole reply comes with the error.
      if (error instanceof ResponseError) return error.response as Reply
      throw error
    })
    session.progress.answered++
    const { throttleTimeMs = 0 } = reply as { throttleTimeMs?: number }
    this.throttledMs += throttleTimeMs
    this.#mutedUntilMs = performance.now() + throttleTimeMs
    return reply
  }

  #fail(session: Session, error: unknown): Fault {
    // A late reply to a request that timed out would put the library's reader out of step.
    end(session)
    session.errors.push(error)
    const problem = linkProblem(new AggregateError(session.errors), this.name, this.#security, session.progress)
    this.#failure = new Fault(problem, 'NETWORK', problem.code !== 'credentials')
    return this.#failure
  }

  #unsupported(apiKey: number): Fault {
    const message = `${this.name} does not offer a version of ${protocolAPIsById[apiKey] ?? apiKey} that Lagwise speaks.`
    const fix = "Lagwise needs Kafka 3.0 or later, and a broker's client port rather than a controller's."
    return new Fault({ code: 'wrong-service', message, fix }, 'UNSUPPORTED_VERSION', false)
  }
}

function end({ connection }: Session): void {
  // Closing stops the timer that would sign in again; destroying does not wait for a peer that has gone silent.
  if (!connection.socket) return
  connection.close(() => {})
  connection.socket.on('error', () => {}).destroy()
}
