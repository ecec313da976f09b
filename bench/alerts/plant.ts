import type { Effect } from './events.ts'
import type { Random } from './random.ts'
import type { Setup } from './setup.ts'

/** A partition or queue as it really is. */
export interface Partition {
  share: number
  arrived: number
  done: number
  committed: number
  /** The part of a message that its consumer has got through. */
  credit: number
  commitPhase: number
  /** The count of arrivals at the end of each second. */
  history: Float64Array
  /** The second in which the oldest unprocessed message arrived. */
  headSecond: number
}

/** The producers and consumers of one flow, stepped a second at a time. */
export class Plant {
  readonly partitions: Partition[]
  /** The traffic at which the busiest consumer is fully stretched. */
  readonly capacityPerSecond: number
  readonly #setup: Setup
  readonly #random: Random
  readonly #consumers: Partition[][] = []
  readonly #perConsumer: number
  readonly #poisoned: Partition
  #drift = 0

  constructor(setup: Setup, capacityPerSecond: number, seconds: number, random: Random) {
    this.#setup = setup
    this.#random = random
    this.capacityPerSecond = capacityPerSecond
    const phase = (): number => Math.floor(random.next() * setup.commitSeconds)
    const sharedPhase = phase()
    this.partitions = setup.shares.map((share) => ({
      share,
      arrived: 0,
      done: 0,
      committed: 0,
      credit: 0,
      commitPhase: setup.commitStyle === 'together' ? sharedPhase : phase(),
      history: new Float64Array(seconds),
      headSecond: 0,
    }))
    for (let first = 0; first < this.partitions.length; first += setup.partitionsPerConsumer) {
      this.#consumers.push(this.partitions.slice(first, first + setup.partitionsPerConsumer))
    }
    const loads = this.#consumers.map((owned) => owned.reduce((sum, { share }) => sum + share, 0))
    this.#perConsumer = capacityPerSecond * Math.max(...loads)
    this.#poisoned = random.pick(this.partitions)
  }

  get consumers(): number {
    return this.#consumers.length
  }

  /** Gives the age of the oldest unprocessed message at the end of this second. */
  step(second: number, arrivalsPerSecond: number, effect: Effect): number {
    const random = this.#random
    const { jitter, drift } = this.#setup
    this.#drift += -this.#drift / 60 + drift * Math.sqrt(2 / 60) * random.normal()
    for (const partition of this.partitions) {
      partition.arrived += random.poisson(arrivalsPerSecond * partition.share)
      partition.history[second] = partition.arrived
    }
    for (const owned of this.#consumers) {
      const noise = 1 + this.#drift + jitter * Math.sqrt(3) * random.between(-1, 1)
      this.#work(owned, this.#perConsumer * effect.capacity * noise, effect)
    }
    let age = 0
    for (const partition of this.partitions) {
      if (!effect.down && this.#commitsNow(partition, second)) partition.committed = partition.done
      while (partition.headSecond <= second && (partition.history[partition.headSecond] ?? 0) <= partition.done) {
        partition.headSecond++
      }
      age = Math.max(age, second - partition.headSecond + 0.5)
    }
    return age
  }

  /** A consumer's time goes evenly to those of its partitions that have work. */
  #work(owned: Partition[], budget: number, effect: Effect): void {
    const backlog = (partition: Partition): number =>
      effect.poisoned && partition === this.#poisoned ? 0 : partition.arrived - partition.done - partition.credit
    let left = budget
    let waiting = owned.length
    for (const partition of waiting === 1 ? owned : owned.toSorted((a, b) => backlog(a) - backlog(b))) {
      const spent = Math.min(left / waiting--, backlog(partition))
      const finished = Math.floor(partition.credit + spent + 1e-9)
      left -= spent
      partition.credit = Math.max(partition.credit + spent - finished, 0)
      partition.done += finished
    }
  }

  #commitsNow(partition: Partition, second: number): boolean {
    const { commitStyle, commitSeconds, partitionsPerConsumer } = this.#setup
    if (commitStyle !== 'batch') return second % commitSeconds === partition.commitPhase
    const batch = (commitSeconds * this.#perConsumer) / partitionsPerConsumer
    return partition.done === partition.arrived || partition.done - partition.committed >= batch
  }
}
