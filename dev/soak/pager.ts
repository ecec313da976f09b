import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { freePort, LOOPBACK } from '../brokers/ports.ts'
import type { Page } from './checks.ts'

interface Body {
  alerts: { status: Page['status']; labels: Record<string, string>; annotations: { kind: string } }[]
}

export interface Pager {
  url: string
  /** Each critical notification. One that is sent again under the same id counts once, as it does to a receiver. */
  pages: Page[]
  /** How many came again under the same id. */
  repeats(): number
  /** Answers 503 until the function that it returns is called. */
  refuse(): () => void
  close(): void
}

export async function startPager(onPage: (page: Page, kind: string) => void): Promise<Pager> {
  const pages: Page[] = []
  const ids = new Set<unknown>()
  let repeats = 0
  let refusing = false
  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => null)) as Body | null
    response.writeHead(refusing || !body ? 503 : 204).end()
    if (refusing || !body) return
    const id = request.headers['webhook-id']
    if (ids.has(id)) return void repeats++
    ids.add(id)
    for (const { status, labels, annotations } of body.alerts.filter(({ labels }) => labels.severity === 'critical')) {
      const subject = [labels.source, labels.group ?? labels.queue].filter(Boolean).join('/')
      const page = { atMs: performance.now(), subject, status }
      pages.push(page)
      onPage(page, annotations.kind)
    }
  })
  const port = await freePort()
  await once(server.listen(port, LOOPBACK), 'listening')
  return {
    url: `http://${LOOPBACK}:${port}`,
    pages,
    repeats: () => repeats,
    refuse(): () => void {
      refusing = true
      return (): void => {
        refusing = false
      }
    },
    close: () => server.close().closeAllConnections(),
  }
}
