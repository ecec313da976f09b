import { randomUUID } from 'node:crypto'
import { api } from '../../lib/api/client.ts'
import type { Grant } from '../../lib/config/access.ts'
import type { Api } from './lagwise.ts'

interface Running {
  url: string
  api: Api
}

export const PASSWORD = 'correct horse'

/** The API as a new token with these grants. */
export async function holding(lagwise: Running, ...grants: Grant[]) {
  const { token, name } = await lagwise.api('POST /tokens', { name: randomUUID(), grants })
  return Object.assign(withToken(lagwise, token), { token, actor: `${name} (token of admin token)` })
}

export function withToken({ url }: { url: string }, token: string): Api {
  return (route, input) => api(route, input, { baseUrl: url, token })
}

/** 200 for any success, and otherwise the status of the refusal. */
export function statusOf(call: Promise<unknown>): Promise<number> {
  return call.then(
    () => 200,
    (error) => error.problem?.status ?? Promise.reject(error),
  )
}

/** Keeps cookies, and follows no redirect by itself. */
export function browser(baseUrl: string) {
  const cookies = new Map<string, string>()
  async function send(method: string, url: string, body?: object) {
    const response = await fetch(new URL(url, baseUrl), {
      method,
      redirect: 'manual',
      headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') },
      body: body instanceof URLSearchParams ? body : body && JSON.stringify(body),
    })
    for (const cookie of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie)!
      if (value) cookies.set(name!, value)
      else cookies.delete(name!)
    }
    return response
  }
  return {
    send,
    status: async (...args: Parameters<typeof send>) => (await send(...args)).status,
    json: async (...args: Parameters<typeof send>) => (await send(...args)).json(),
    /** Null when signed out. */
    actor: async () => (await (await send('GET', '/api/v1/summary')).json()).actor ?? null,
    signIn: async (email: string, password = PASSWORD) =>
      (await send('POST', '/api/auth/sign-in/email', { email, password })).status,
    join: async (link: string, password = PASSWORD) => {
      const token = new URL(link).searchParams.get('token')
      return (await send('POST', '/api/auth/join', { token, name: 'On call', password })).status
    },
  }
}

/** Invites a person, who joins and is then signed in. */
export async function joined(lagwise: Running, email: string, ...grants: Grant[]) {
  const { id, link } = await lagwise.api('POST /users', { email, grants })
  const own = browser(lagwise.url)
  if ((await own.join(link)) !== 200) throw new Error(`${email} could not join`)
  return { ...own, id, email }
}
