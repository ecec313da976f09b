import type { OpenOptions } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import { fetchBatches } from '../client/logs.ts'
import type { FetchAsk, Fetched } from '../wire/partition-codecs.ts'
import { readRecords, splitBatches } from '../wire/read-batches.ts'
import { DENIED_RETRY_MS, type Log } from './log.ts'

const FETCH_BYTES = 256 * 1024
const PARTITIONS_PER_POLL = 16
const RECORDS_PER_PARTITION = 200

/** How many of a DLQ's newest dead letters name each group. Null counts those that name none. */
type Tally = Map<string | null, number>

/** Offsets do not say who wrote to a DLQ that several groups share. Headers do. Only counts are kept. */
export class Senders {
  readonly #options: OpenOptions
  readonly #seen = new WeakMap<Log, { ends: bigint[]; tally: Tally }>()

  constructor(options: OpenOptions) {
    this.#options = options
  }

  /** Where each DLQ has grown since this was last asked, the most grown first. */
  due(dlqs: Log[], nowMs: number): Map<Log, FetchAsk[]> {
    const grown = dlqs.flatMap((log) => {
      const { ends, tally } = this.#seen.get(log) ?? { ends: [], tally: new Map() }
      this.#seen.set(log, { ends: log.partitions.map(({ id, end }) => end ?? ends[id] ?? -1n), tally })
      if (nowMs < (log.readDenied?.untilMs ?? 0)) return []
      return log.partitions.flatMap(({ topic, id, end }) => {
        const offset = ends[id] ?? -1n
        const fresh = end === null || offset < 0n ? 0 : Number(end - offset)
        return fresh > 0 ? [{ log, fresh, topic, id, offset, maxBytes: FETCH_BYTES }] : []
      })
    })
    return Map.groupBy(grown.sort((a, b) => b.fresh - a.fresh).slice(0, PARTITIONS_PER_POLL), ({ log }) => log)
  }

  async read(cluster: Cluster, due: Map<Log, FetchAsk[]>): Promise<void> {
    if (await cluster.refresh([...due.keys()].map(({ name }) => name))) return
    for (const [log, asks] of due) {
      const replies = await fetchBatches(cluster, asks)
      const tally: Tally = new Map()
      for (const [index, ask] of asks.entries()) {
        const reply = replies[index]
        if (reply && !(reply instanceof Fault)) this.#count(reply, ask, tally)
        else if (reply?.denied) log.readDenied = { fault: reply, untilMs: Date.now() + DENIED_RETRY_MS }
      }
      const seen = this.#seen.get(log)
      if (seen) seen.tally = tally
    }
  }

  /** Spring names a retry tier's group after its flow's, with a suffix, so the longest beginning counts. */
  sharesOf(log: Log, groups: string[]): number[] {
    const tally = this.#seen.get(log)?.tally ?? new Map<null, number>()
    const total = tally.values().reduce((sum, count) => sum + count, 0)
    const shares = groups.map(() => 0)
    for (const [sender, count] of tally) {
      const [group] = groups.filter((name) => sender?.startsWith(name)).sort((a, b) => b.length - a.length)
      if (group !== undefined) shares[groups.indexOf(group)] = (shares[groups.indexOf(group)] ?? 0) + count / total
    }
    return shares
  }

  #count(reply: Fetched, { topic, offset }: FetchAsk, tally: Tally): void {
    let left = RECORDS_PER_PARTITION
    for (const batch of splitBatches(reply)) {
      const records = batch.kind === 'data' && left > 0 ? readRecords(batch, offset, left) : []
      if (typeof records === 'string') continue
      left -= records.length
      for (const record of records) {
        const group = this.#options.groupOf?.({ topic }, record.message()) ?? null
        tally.set(group, (tally.get(group) ?? 0) + 1)
      }
    }
  }
}
