import type { Random } from './random.ts'
import type { Shape } from './shapes.ts'

/** What stays the same throughout one simulated flow. */
export interface Setup {
  broker: 'kafka' | 'rabbitmq'
  shape: Shape
  slaSeconds: number
  meanPerSecond: number
  /** Capacity, as a multiple of the traffic in a busy stretch. */
  headroom: number
  /** Each partition's share of the traffic. */
  shares: number[]
  /** Above one, a consumer divides its time among its partitions. */
  partitionsPerConsumer: number
  /** How much capacity varies from second to second, and from minute to minute. */
  jitter: number
  drift: number
  commitSeconds: number
  /** `batch` commits after as many messages as take `commitSeconds` at full speed, or on running out. */
  commitStyle: 'together' | 'staggered' | 'batch'
  pollSeconds: number
  irregularPolls: boolean
  /** Whether the count of consumers falls to zero when they stop. */
  consumersVanish: boolean
  /** Whether some faults end by themselves before they breach, which no pager can foresee. */
  nearMisses: boolean
}

export function drawSetup(shapes: readonly Shape[], nearMisses: boolean, random: Random): Setup {
  const broker = random.chance(0.2) ? 'rabbitmq' : 'kafka'
  const partitions = broker === 'rabbitmq' ? 1 : random.pick([1, 1, 2, 3, 6, 6, 12, 24])
  const skew = random.pick([0, 0, 0.2, 0.5])
  const weights = Array.from({ length: partitions }, () => Math.exp(skew * random.normal()))
  const total = weights.reduce((sum, weight) => sum + weight)
  return {
    broker,
    shape: random.pick(shapes),
    slaSeconds: random.pick([120, 180, 300, 300, 600, 900]),
    meanPerSecond: random.logBetween(2, 3000),
    headroom: random.between(1.3, 3),
    shares: weights.map((weight) => weight / total),
    partitionsPerConsumer: partitions % 3 === 0 && random.chance(0.3) ? 3 : 1,
    jitter: random.pick([0, 0.1, 0.25]),
    drift: random.pick([0, 0.02, 0.05]),
    commitSeconds: broker === 'rabbitmq' ? 1 : random.pick([1, 2, 5, 5, 5, 10, 15, 30, 60]),
    commitStyle: random.pick(['together', 'staggered', 'staggered', 'batch']),
    pollSeconds: random.pick([5, 10, 10, 10, 10, 15, 30]),
    irregularPolls: random.chance(0.3),
    consumersVanish: random.chance(0.5),
    nearMisses,
  }
}
