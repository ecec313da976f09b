import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { json } from 'node:stream/consumers'

interface Notification {
  alerts: {
    status: string
    labels: Record<string, string>
    annotations?: Record<string, string>
    generatorURL: string
  }[]
}

/** Stands in for a pager: prints each alert that Lagwise's webhook channel posts. */
export async function startOnCall(host: string, port: number): Promise<Server> {
  const server = createServer(async (request, response) => {
    try {
      for (const { status, labels, annotations, generatorURL } of ((await json(request)) as Notification).alerts) {
        const what = [labels.severity, labels.alertname].filter(Boolean).join(' ')
        console.log(`On call: [${status}] ${what}: ${annotations?.summary ?? JSON.stringify(labels)} ${generatorURL}`)
      }
      response.writeHead(204).end()
    } catch {
      response.writeHead(400).end('Expected an Alertmanager webhook body\n')
    }
  })
  await once(server.listen(port, host), 'listening')
  return server
}
