import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'

/** A loopback stand-in for a Confluent-compatible registry's read API. Gives the settings that reach it. */
export async function startRegistry(replies: Record<string, object>) {
  const server = createServer(({ url, headers }, response) => {
    const reply = replies[url!.slice(1)]
    const status = headers.authorization !== `Basic ${btoa('reader:sesame')}` ? 401 : reply ? 200 : 404
    response.writeHead(status, { 'content-type': 'application/vnd.schemaregistry.v1+json' })
    response.end(JSON.stringify(status === 200 ? reply : { error_code: status * 100 + 3 }))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, username: 'reader', password: 'sesame' }
}
