import type { FlowAddress, QueueSample } from '../../../lag/sample.ts'
import { type Broker, BrokerError, type Listed, type Observation, type OpenOptions } from '../../broker.ts'
import { fetchAlarm, hiddenVhosts, orNull } from '../client/cluster.ts'
import { type Management, notManagement } from '../client/management.ts'
import { definitionOf } from '../definition.ts'
import { keyOf, type QueueRow } from '../queue-row.ts'
import { queueLookups, type SampledQueue } from './lookups.ts'
import { depthOf, SAMPLE_COLUMNS, sampleOf, unreadable } from './sample.ts'
import { fetchStreamReaders, streamSample } from './streams.ts'
import { DEFINITION_COLUMNS, fetchTopology, type KnownQueue, recalledQueues, type Topology } from './topology.ts'

/** The topology is read again after this many times as long as reading it took: every few seconds on a small broker. */
const TOPOLOGY_REST_FACTOR = 100
const TOPOLOGY_MAX_AGE_MS = 60_000

interface Listing {
  rows: QueueRow[]
  atMs: number
}

export function poller(api: Management, options: OpenOptions): Broker['poll'] {
  const { admits } = options
  const addLookups = queueLookups(api)
  let topology: Topology | null = null
  let topologyDueMs = 0

  async function list(columns: string[], signal: AbortSignal): Promise<Listing> {
    const atMs = Date.now()
    // With metrics off, the totals are the only way to get depths. Otherwise asking for them changes nothing.
    const query = { columns: columns.join(','), enable_queue_totals: 'true' }
    const rows = await api.list<QueueRow>(['queues'], query, signal)
    // A garbled list would read as the deletion of every queue, which resolves their alerts.
    const named = rows.every((row) => typeof row?.name === 'string' && typeof row.vhost === 'string')
    if (!named) throw new BrokerError(notManagement(api.url))
    return { rows, atMs }
  }

  async function gather(signal: AbortSignal, last: Listed | undefined): Promise<Listing & { known: Topology }> {
    if (topology && performance.now() < topologyDueMs) {
      const listing = await list(SAMPLE_COLUMNS, signal)
      if (describes(topology, listing.rows)) return { ...listing, known: topology }
    }
    const startedMs = performance.now()
    const listing = await list([...SAMPLE_COLUMNS, ...DEFINITION_COLUMNS], signal)
    topology = await fetchTopology(api, listing.rows, topology?.queues ?? recalledQueues(last), options, signal)
    topologyDueMs = startedMs + Math.min(TOPOLOGY_MAX_AGE_MS, (performance.now() - startedMs) * TOPOLOGY_REST_FACTOR)
    return { ...listing, known: topology }
  }

  function admitted(vhost: string, names: string[]): FlowAddress[] {
    return names.map((queue) => ({ vhost, queue })).filter((address) => admits(address))
  }

  return async (signal: AbortSignal, last?: Listed): Promise<Observation> => {
    const requestsBefore = api.requests
    const [{ rows, atMs, known }, alarm] = await Promise.all([gather(signal, last), orNull(fetchAlarm(api, signal))])
    const hidden = [...known.queues.values()].filter(
      ({ definition: { vhost, name } }) => known.hiddenVhosts.has(vhost) && admits({ vhost, queue: name }),
    )
    const queues = [...rows, ...hidden.map(({ definition: { vhost, name } }) => ({ vhost, name }))]
      .filter((row) => admits({ vhost: row.vhost, queue: row.name }))
      .map((row) => {
        const key = keyOf(row.vhost, row.name)
        return { key, row, known: known.queues.get(key) ?? temporary(row) }
      })
    const hasStreams = queues.some((queue) => queue.known.definition.type === 'stream')
    const readers = hasStreams ? await fetchStreamReaders(api, signal) : null

    const observation: Observation = { flows: [], dlqs: [], warnings: [], requests: 0 }
    const sampled: SampledQueue[] = []
    for (const { key, row, known: queue } of queues) {
      const { definition, role } = queue
      const address = { vhost: row.vhost, queue: row.name }
      if (role.is === 'dlq') {
        const feeds = admitted(row.vhost, role.feeds)
        observation.dlqs.push({ address, depth: depthOf(row), feeds, evidence: role.evidence })
        continue
      }
      let sample: QueueSample
      if (known.hiddenVhosts.has(row.vhost))
        sample = unreadable(atMs, 'The user has lost its permissions on this vhost.')
      else if (definition.type === 'stream') sample = streamSample(row, readers?.get(key) ?? [], atMs)
      else {
        sample = sampleOf(row, definition, atMs)
        sampled.push({ key, row, sample })
      }
      if (alarm) sample.alarm = alarm
      const tier = role.is === 'tier' && { holdSeconds: role.holdSeconds, feeds: admitted(row.vhost, role.feeds) }
      observation.flows.push(tier ? { address, sample, tier } : { address, sample })
    }

    if (known.overview.metricsOff) observation.warnings.push(known.overview.metricsOff)
    else await addLookups(sampled, signal)
    const lost = new Set(hidden.map(({ definition }) => definition.vhost))
    if (lost.size > 0) observation.warnings.push(hiddenVhosts([...lost]))
    return { ...observation, requests: api.requests - requestsBefore }
  }
}

/** False when a queue has appeared, or all of a vhost's have gone, which may mean that we lost the right to see them. */
function describes({ queues, hiddenVhosts: hidden }: Topology, rows: QueueRow[]): boolean {
  const listed = new Set<string>()
  for (const row of rows) {
    if (hidden.has(row.vhost) || (!row.exclusive && !queues.has(keyOf(row.vhost, row.name)))) return false
    listed.add(row.vhost)
  }
  return queues
    .values()
    .every(({ definition: { vhost, exclusive } }) => exclusive || listed.has(vhost) || hidden.has(vhost))
}

/** Exclusive queues come and go with connections, too often to read the topology for each. */
function temporary(row: QueueRow): KnownQueue {
  return { definition: definitionOf(row, []), role: { is: 'flow' }, served: true }
}
