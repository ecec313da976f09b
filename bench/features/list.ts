import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { request } from '../../lib/api/client.ts'
import type { Route, RouteInput } from '../../lib/api/published.ts'
import { MOST_SKIPPED } from '../../lib/dead-letters/skip.ts'
import { CLI } from '../../test/support/lagwise.ts'
import { CAST } from '../pages/cast.ts'
import { finished } from '../redrive/contest.ts'
import { type Dlq, PER_FLOW, type Site } from './site.ts'

export interface Feature {
  name: string
  via: 'page' | 'API' | 'CLI' | 'metrics' | 'KEDA'
  /** Not timed. */
  before?(): Promise<unknown>
  run(): Promise<unknown>
  /** For what changes the site, and so can be timed only once. */
  once?: true
}

/** In the order that they are timed: a DLQ is scanned before it is read, and emptied last. */
export function featuresOf(site: Site): Feature[] {
  const { url, token, kafka, rabbitmq } = site

  async function get(path: string): Promise<void> {
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}` }, redirect: 'error' })
    assert.ok(response.ok, `${path} answered ${response.status}`)
    await response.body?.pipeTo(new WritableStream())
  }
  const page = (name: string, path: string): Feature => ({ name, via: 'page', run: () => get(path) })
  const scrape = (name: string, query: string): Feature => ({
    name,
    via: 'metrics',
    run: () => get(`/metrics${query}`),
  })
  const api = <Key extends Route>(name: string, route: Key, input: RouteInput<Key>): Feature => ({
    name,
    via: route.endsWith('/replicas') ? 'KEDA' : 'API',
    run: async () => (await request(route, input, { baseUrl: url, token })).body?.pipeTo(new WritableStream()),
  })
  const env = { ...process.env, LAGWISE_URL: url, LAGWISE_TOKEN: token, LAGWISE_DATABASE_URL: site.databaseUrl }
  const cli = (name: string, ...args: string[]): Feature => ({
    name,
    via: 'CLI',
    run: () => promisify(execFile)(process.execPath, [CLI, ...args], { env, maxBuffer: Infinity }),
  })
  const scan = (name: string, { id, letters }: Dlq): Feature => ({
    name,
    via: 'API',
    once: true,
    run: async () => finished(site.api, (await site.api('POST /dlqs/{id}/scans', { id })).id, letters),
  })
  const job = (name: string, count: number, preview: () => Promise<{ id: string }>): Feature => ({
    name,
    via: 'API',
    once: true,
    async run() {
      const { id } = await site.api('POST /jobs/{id}/start', { id: (await preview()).id })
      await finished(site.api, id, count)
    },
  })
  const select = { all: true } as const
  const redrive = (name: string, { id, letters }: Dlq): Feature =>
    job(name, letters, () => site.api('POST /dlqs/{id}/redrives', { id, select }))

  function discardAndRestore(broker: string, dlq: Dlq): Feature[] {
    let discard = { id: '' }
    const discarding = job(`Discard a ${broker} DLQ`, dlq.letters, async () => {
      discard = await site.api('POST /dlqs/{id}/discards', { id: dlq.id, select, reason: 'Timing' })
      return discard
    })
    return [
      { ...discarding, before: scan(broker, dlq).run },
      job(`Restore that to ${broker}`, dlq.letters, () => site.api('POST /jobs/{id}/restores', { id: discard.id })),
    ]
  }

  function skipping(topic: string): Feature[] {
    const count = Math.min(MOST_SKIPPED, site.flows * PER_FLOW.skipped)
    const at = { id: '', partition: 0 }
    let through = ''
    const show: Feature = {
      name: 'Records at a commit',
      via: 'API',
      async before() {
        at.id = await site.stall(topic)
      },
      async run() {
        const { items } = await site.api('GET /flows/{id}/partitions/{partition}/records', { ...at, limit: count })
        through = items.at(-1)?.offset ?? ''
      },
    }
    return [show, job('Skip those', count, () => site.api('POST /flows/{id}/skips', { ...at, through, dlq: null }))]
  }

  const id = site.idOf('daily')
  const everything = { match: { source: 'fleet', group: 'service-*' } }
  const recording = join(site.dataDir, '../recording.jsonl')
  const dlq = { id: kafka.id }
  const alert = { id: '' }
  const grants = [{ role: 'viewer' as const }]
  return [
    page('Worst flows', '/'),
    api('Worst flows', 'GET /flows', {}),
    cli('Worst flows', 'lag'),
    cli('Every flow, as JSON', 'lag', '--json'),
    api('Find a flow', 'GET /flows', { q: 'service-123' }),
    api('Flows by owner', 'GET /flow-tallies', { by: 'owner' }),
    api('Summary', 'GET /summary', {}),
    page('One flow', `/flows/${id}`),
    api('One flow of 1,000 partitions', 'GET /flows/{id}', { id: site.idOf('wide') }),
    api('History of 24 hours', 'GET /flows/{id}/history', { id, from: 'now-24h' }),
    api('History of 90 days', 'GET /flows/{id}/history', { id, from: 'now-90d' }),
    api('Changes in 24 hours', 'GET /flows/{id}/changes', { id, from: 'now-24h' }),
    page('Capacity', '/capacity'),
    api('Capacity', 'GET /capacity', { factor: 3 }),
    api('Replicas for a flow', 'GET /flows/{id}/replicas', { id }),
    api('Replicas for a group', 'GET /replicas', { source: 'fleet', group: CAST.daily.group }),
    scrape('Every flow', ''),
    scrape('Every partition', '?include=partitions'),
    scrape("kafka_exporter's series", '?include=kafka_exporter'),
    cli('Export two minutes of every flow', 'export', '--source', 'fleet', '--from', 'now-2m', '-o', recording),
    cli('Replay that', 'replay', recording),

    page('Open alerts', '/alerts'),
    api('Open alerts', 'GET /alerts', {}),
    cli('Open alerts', 'alerts'),
    api('Search past alerts', 'GET /alerts', { state: 'resolved', q: 'service' }),
    {
      ...api('Acknowledge', 'PUT /alerts/{id}/acknowledged', alert),
      // Chosen late, since a forecast resolves when its breach begins.
      async before() {
        alert.id = (await site.api('GET /alerts', { flowId: site.idOf('long'), state: 'firing' })).items[0]?.id ?? ''
      },
    },
    api('Preview a silence', 'POST /silence-previews', everything),
    cli('Silence', 'silence', 'add', '--group', 'service-7-*', '--for', '1m', '--reason', 'Timing'),
    page('Rules', '/rules'),
    api('Preview a rule', 'POST /rule-previews', everything),
    api('Backtest 24 hours', 'POST /rule-backtests', { match: { group: CAST.daily.group }, sla: '1m' }),
    api('Suggest rules', 'GET /rule-suggestions', {}),
    page('Audit log', '/audit'),
    api('Search the audit log', 'GET /audit', { actor: 'token:team-7', action: 'dlq' }),

    scan('Scan a Kafka DLQ', kafka),
    scan('Scan a RabbitMQ DLQ', rabbitmq),
    page('DLQs', '/dlqs'),
    cli('DLQs', 'dlq', 'list'),
    page('Causes and dead letters', `/dlqs/${kafka.id}`),
    api('Causes', 'GET /dlqs/{id}/causes', dlq),
    cli('Causes and dead letters', 'dlq', 'show', kafka.name, '--no-scan'),
    api('Dead letters', 'GET /dlqs/{id}/messages', dlq),
    api('Search for absent text', 'GET /dlqs/{id}/messages', { ...dlq, q: 'no such text' }),
    api('Search by JSON field', 'GET /dlqs/{id}/messages', { ...dlq, field: 'customer.id=4242' }),
    api('Look up an id in every DLQ', 'GET /dead-letters', { q: 'ord-777-' }),
    api('Export as JSON Lines', 'GET /dlqs/{id}/export', dlq),
    cli('Export as CSV', 'dlq', 'export', kafka.name, '--no-scan', '--format', 'csv', '-o', `${recording}.csv`),
    api('Preview a re-drive', 'POST /dlqs/{id}/redrives', { ...dlq, select }),
    redrive('Re-drive a Kafka DLQ', kafka),
    redrive('Re-drive a RabbitMQ DLQ', rabbitmq),
    ...discardAndRestore('Kafka', site.toDiscard.kafka),
    ...discardAndRestore('RabbitMQ', site.toDiscard.rabbitmq),
    ...skipping(kafka.target),

    page('Sources', '/sources'),
    api('Test a source', 'POST /sources/{name}/tests', { name: 'kafka' }),
    page('Channels', '/channels'),
    { ...api('Add a rule', 'POST /rules', { name: 'timing', match: { group: 'service-8*' }, sla: '3m' }), once: true },
    page('People', '/people'),
    { ...api('Invite someone', 'POST /users', { email: 'timing@example.com', grants }), once: true },
    page('Tokens', '/tokens'),
    { ...api('Make a token', 'POST /tokens', { name: 'timing', grants }), once: true },
    { ...cli('Back up', 'backup', '--data-dir', site.dataDir, join(site.dataDir, '../backup')), once: true },
  ]
}
