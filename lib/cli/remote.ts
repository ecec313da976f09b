import { createWriteStream } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { ApiError, api, type ClientOptions, request } from '../api/client.ts'
import type { Route, RouteInput, RouteOutput } from '../api/published.ts'
import { messageOf, UserError } from '../errors.ts'
import type { Page } from '../services/page.ts'
import { safeText, tell } from './terminal.ts'

export interface RemoteOptions {
  url: string
  token?: string
  json?: boolean
}

type ListRoute = { [Key in Route]: RouteOutput<Key> extends Page<{ id: string }> ? Key : never }[Route]

/** Longer than the server allows a call, so that its own answer comes first. */
const DEADLINE_MS = 70_000
const PAGE = 1000

/** A running Lagwise. Every failure is a `UserError` that says what to do. */
export class Remote {
  readonly url: string
  readonly #client: ClientOptions

  constructor({ url, token }: RemoteOptions) {
    this.url = url
    // An HTTP client's own complaint about a header would quote it.
    if (token && !/^[ -~]*$/.test(token.trim())) throw new UserError('invalid', 'The token is not one line of ASCII.')
    this.#client = { baseUrl: url, token: token?.trim() }
  }

  call<Key extends Route>(route: Key, input: RouteInput<Key>): Promise<RouteOutput<Key>> {
    const signal = AbortSignal.timeout(DEADLINE_MS)
    return api(route, input, { ...this.#client, signal }).catch((error) => this.#explain(error))
  }

  /** Follows the cursor to the end of a list, or until it has `limit` items. */
  async list<Key extends ListRoute>(route: Key, input: RouteInput<Key>, limit = Infinity): Promise<RouteOutput<Key>> {
    // A poll between two pages may move an item from one to the next.
    const items = new Map<string, unknown>()
    let cursor: string | null = null
    for (;;) {
      const paging = { limit: Math.min(PAGE, limit - items.size), cursor }
      const page: Page<{ id: string }> = await this.call<ListRoute>(route, Object.assign({}, input, paging) as never)
      for (const item of page.items) items.set(item.id, item)
      cursor = page.nextCursor
      if (cursor === null || items.size >= limit) return { ...page, items: [...items.values()] } as RouteOutput<Key>
    }
  }

  /** A list says nothing of a source that cannot be seen, so this does. Gives whether there is one. */
  async warnOfBlindness(only: string | undefined): Promise<boolean> {
    const sources = (await this.call('GET /summary', {})).sources.filter(({ name }) => !only || name === only)
    if (only && sources.length === 0) throw new UserError('not-found', `There is no source named "${only}".`)
    const unseen = sources.filter(({ status }) => status === 'blind' || status === 'connecting')
    for (const { name, problem } of unseen)
      tell(`Blind to ${name}. ${problem?.message ?? 'Its first poll has not finished.'}`)
    return unseen.length > 0
  }

  /** To standard output, or to a file that appears only once it is whole. Gives the bytes written. */
  async download<Key extends Route>(route: Key, input: RouteInput<Key>, file?: string): Promise<number> {
    const response = await request(route, input, this.#client).catch((error) => this.#explain(error))
    if (response.headers.get('content-type')?.includes('html')) this.#explain(new SyntaxError())
    let bytes = 0
    async function* body(forPeople: boolean): AsyncGenerator<Uint8Array | string> {
      const decoder = new TextDecoder()
      for await (const chunk of response.body ?? []) {
        bytes += chunk.length
        yield forPeople ? safeText(decoder.decode(chunk, { stream: true })) : chunk
      }
    }
    const partial = `${file}.partial`
    try {
      if (!file) await pipeline(body(process.stdout.isTTY), process.stdout, { end: false })
      else {
        // A download may hold payloads.
        await pipeline(body(false), createWriteStream(partial, { mode: 0o600 }))
        await rename(partial, file)
      }
    } catch (error) {
      if (file) await rm(partial, { force: true })
      else if ((error as NodeJS.ErrnoException).code === 'EPIPE') return bytes
      const cause = error instanceof TypeError ? 'the connection was cut' : messageOf(error)
      throw new UserError('unavailable', `The download is not complete: ${cause}.`)
    }
    return bytes
  }

  #explain(error: unknown): never {
    if (error instanceof ApiError) {
      const { code } = error.problem
      const detail = error.message.replace('"allowRotation": true', '--allow-rotation')
      if (code !== 'unauthenticated') throw new UserError(code === 'internal' ? 'unavailable' : code, detail)
      const what = this.#client.token ? 'did not accept the token' : 'needs a token'
      throw new UserError(code, `Lagwise at ${this.url} ${what}. Set LAGWISE_TOKEN, or give --token.`)
    }
    const cause = (error as Error).cause as NodeJS.ErrnoException | undefined
    const why =
      error instanceof SyntaxError
        ? 'the answer is not from its API'
        : cause?.message || cause?.code || messageOf(error)
    throw new UserError('unreachable', `Cannot reach Lagwise at ${this.url}: ${why}. Check --url or LAGWISE_URL.`)
  }
}
