import type { Sample } from '../../lib/lag/sample.ts'
import { createEvent, type Event, type EventKind, FAULTS, HARMLESS, NO_EFFECT } from './events.ts'
import { Plant } from './plant.ts'
import type { Random } from './random.ts'
import type { Setup } from './setup.ts'
import { cutShape } from './shapes.ts'

export interface Run {
  setup: Setup
  samples: Sample[]
  /** The truth: for each second, how long the oldest unprocessed message had waited. */
  ages: Float32Array
  events: { kind: EventKind; second: number }[]
}

const EPOCH_MS = Date.parse('2027-01-01T00:00:00Z')
const FAULT_SHARE = 1 / 3
const STATS_SECONDS = 5

export function secondOf(sample: Sample): number {
  return Math.round((sample.atMs - EPOCH_MS) / 1000)
}

/** Runs a flow through a string of events, each begun once the last has drained and its alerts have had time to end. */
export function simulate(setup: Setup, random: Random, lengthInSlas = 40): Run {
  const { slaSeconds: sla, meanPerSecond, pollSeconds } = setup
  const planned = Math.round(lengthInSlas * (sla + 150))
  const longest = planned + 60 * sla
  const levels = cutShape(setup.shape, longest, random)
  const capacity = meanPerSecond * busyLevel(levels) * setup.headroom
  const plant = new Plant(setup, capacity, longest, random)
  const sampleAt = (setup.broker === 'kafka' ? kafkaSampler : rabbitSampler)(plant, random)
  const run: Run = { setup, samples: [], ages: new Float32Array(longest), events: [] }

  let event: Event | null = null
  let startedAt = 0
  let calmNeeded = random.between(300, 900)
  let nextPoll = Math.floor(random.next() * pollSeconds)
  let age = 0
  let second = 0
  for (; second < longest && (second < planned || event || calmNeeded > 0); second++) {
    if (!event && calmNeeded <= 0) {
      const kind = random.pick(random.chance(FAULT_SHARE) ? FAULTS : HARMLESS)
      event = createEvent(kind, setup, meanPerSecond / capacity, random)
      startedAt = second
      calmNeeded = random.between(600, 900)
      run.events.push({ kind, second })
    }
    const effect = event?.(second - startedAt, age) ?? NO_EFFECT
    if (effect === NO_EFFECT) event = null
    const arrivals = meanPerSecond * (levels[second] ?? 0) * effect.traffic + capacity * effect.extraArrivals
    age = plant.step(second, arrivals, effect)
    run.ages[second] = age
    if (!event && age < 0.2 * sla) calmNeeded--

    const polled = second >= nextPoll
    const sample = sampleAt(second, polled, effect.down && setup.consumersVanish ? 0 : plant.consumers)
    if (sample) run.samples.push(sample)
    if (polled) nextPoll = second + Math.round(pollSeconds * (setup.irregularPolls ? random.between(0.6, 1.4) : 1))
  }
  return { ...run, ages: run.ages.subarray(0, second) }
}

/** Consumers are sized for the traffic of a busy five minutes: the 90th percentile, and no less than the mean. */
function busyLevel(levels: Float64Array): number {
  const means: number[] = []
  for (let from = 0; from + 300 <= levels.length; from += 300) {
    means.push(levels.subarray(from, from + 300).reduce((sum, level) => sum + level) / 300)
  }
  return Math.max(means.sort((a, b) => a - b)[Math.floor(0.9 * means.length)] ?? 1, 1)
}

/** Called every second; gives a sample in those that are polled. */
type Sampler = (second: number, polled: boolean, consumers: number) => Sample | null

function kafkaSampler(plant: Plant): Sampler {
  return (second, polled, consumers) => {
    if (!polled) return null
    const partitions = plant.partitions.map(({ arrived, committed }, id) => ({
      id,
      end: BigInt(arrived),
      committed: BigInt(committed),
    }))
    return { kind: 'log', atMs: EPOCH_MS + 1000 * second, consumers, logId: 'topic', partitions }
  }
}

/** The queue, its publishers and its consumers each report on their own 5 s timer, and the report takes time to show. */
function rabbitSampler(plant: Plant, random: Random): Sampler {
  const past: { published: number; completed: number }[] = []
  const delay = Math.floor(random.between(0, STATS_SECONDS))
  const phases = [0, 1, 2].map(() => Math.floor(random.between(0, STATS_SECONDS)))
  return (second, polled, consumers) => {
    past.push({ published: plant.partitions[0]?.arrived ?? 0, completed: plant.partitions[0]?.done ?? 0 })
    if (!polled) return null
    const [queue, publishers, acks] = phases.map((phase) => past[second - delay - ((second + phase) % STATS_SECONDS)])
    return {
      kind: 'queue',
      atMs: EPOCH_MS + 1000 * second,
      consumers,
      ready: queue ? queue.published - queue.completed : 0,
      unacked: 0,
      published: publishers?.published ?? 0,
      completed: acks?.completed ?? 0,
    }
  }
}
