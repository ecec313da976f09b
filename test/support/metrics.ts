import type { Observation } from '../../lib/brokers/broker.ts'
import { scriptedPolls } from './polling.ts'

export const HOSTILE = 'a"b\\c\n} 1\nforged_series 1\u0000\u001b[2J é'

const MEMBERS = [
  { id: 'billing-1-abc', clientId: 'billing-1', host: '10.0.0.1', partitions: [0] },
  { id: 'billing-2-def', clientId: 'billing-2', host: '10.0.0.2', partitions: [1] },
]

/** `billing` drains 80 of each partition's 100 a second; `search` keeps up; the hostile group has an unreadable partition. */
function shopAt(second: number, atMs: number): Partial<Observation> {
  const end = BigInt(second * 100)
  const log = (group: string, commits: (bigint | null)[], more = {}) => ({
    address: { group, topic: 'orders' },
    sample: {
      kind: 'log' as const,
      logId: 'orders',
      atMs,
      consumers: 2,
      partitions: commits.map((committed, id) =>
        committed === null ? { id, end: null, committed, problem: 'No leader' } : { id, start: 0n, end, committed },
      ),
      ...more,
    },
  })
  const counters = { ready: 0, unacked: 0, published: second, completed: second }
  return {
    flows: [
      log('billing', [BigInt(second * 80), BigInt(second * 80)], { members: MEMBERS }),
      log('search', [end, end]),
      log(HOSTILE, [end, null]),
      { address: { vhost: '/', queue: 'emails' }, sample: { kind: 'queue', atMs, consumers: 1, ...counters } },
    ],
    dlqs: [{ address: { vhost: '/', queue: 'emails.dlq' }, depth: 7, feeds: [], evidence: 'Its name' }],
  }
}

/** Ten minutes of a small shop, ending now. It stays current for as long as a test takes. */
export async function watchedShop() {
  const lagwise = await scriptedPolls({
    pollInterval: '10m',
    rules: [{ name: 'all', match: { source: 'events' }, sla: '5m' }],
    channels: [{ name: 'on-call', webhook: { url: 'http://127.0.0.1:1/' } }],
  })
  const startMs = Date.now() - 600_000
  for (let second = 0; second <= 600; second += 10)
    await lagwise.poll(startMs + second * 1000, shopAt(second, startMs + second * 1000))
  const get = (query = '') =>
    fetch(`${lagwise.url}/metrics${query}`, { headers: { authorization: `Bearer ${lagwise.token}` } })
  return { ...lagwise, get, scrape: async (query = '') => (await get(query)).text() }
}
