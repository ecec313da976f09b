import type { OpenOptions } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import type { Flow } from './flow.ts'
import { findLandmarks } from './landmarks.ts'
import { type Log, readStables } from './log.ts'
import { probe } from './probes.ts'
import { distinctPartitions, needsProbe, needsStable, needsSurvey, positionsInQuestion } from './questions.ts'
import { Errand } from './schedule.ts'
import { Senders } from './senders.ts'
import { Sizes } from './sizes.ts'

const WAIT_MS = 1000

/** Asks what offsets alone cannot tell. In a steady cluster that is next to nothing. */
export class Investigator {
  readonly senders: Senders
  readonly #sizes = new Sizes()
  readonly #cluster: Cluster
  /** Fetches and lookups read the broker's disk, so each has connections of its own. */
  readonly #fetches: Cluster
  readonly #lookups: Cluster
  readonly #probing = new Errand()
  readonly #surveying = new Errand()
  readonly #sampling = new Errand()
  readonly #measuring = new Errand()

  constructor(cluster: Cluster, options: OpenOptions) {
    this.senders = new Senders(options)
    this.#cluster = cluster
    this.#fetches = cluster.sibling()
    this.#lookups = cluster.sibling()
  }

  get requests(): number {
    return this.#fetches.requests + this.#lookups.requests
  }

  async investigate(flows: Flow[], logs: Iterable<Log>, sharedDlqs: Log[]): Promise<void> {
    const nowMs = Date.now()
    const behind = positionsInQuestion(flows, nowMs)
    await readStables(this.#cluster, distinctPartitions(behind.filter(needsStable)))

    const unprobed = this.#probing.busy ? [] : behind.filter((each) => needsProbe(each, nowMs))
    if (unprobed.length > 0) await this.#probing.run(() => probe(this.#fetches, unprobed), WAIT_MS)
    const undated = this.#surveying.busy ? [] : behind.filter(needsSurvey)
    if (undated.length > 0) await this.#surveying.run(() => findLandmarks(this.#lookups, undated), WAIT_MS)
    const grown = this.senders.due(this.#sampling.busy ? [] : sharedDlqs, nowMs)
    if (grown.size > 0) await this.#sampling.run(() => this.senders.read(this.#fetches, grown), WAIT_MS)
    // Sizes change slowly, so the next poll is soon enough.
    const unmeasured = this.#sizes.due(this.#measuring.busy ? [] : logs, nowMs)
    if (unmeasured.length > 0) await this.#measuring.run(() => this.#sizes.measure(this.#lookups, unmeasured), 0)
  }

  close(): void {
    this.#fetches.close()
    this.#lookups.close()
  }
}
