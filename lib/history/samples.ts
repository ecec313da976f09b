import { PbfReader, type PbfWriter } from 'pbf'
import type { PartitionSample, Sample } from '../lag/sample.ts'
import { Clock, expectFormat, readFigure, unzigzag, writeFigure, zigzag } from './numbers.ts'
import { PartitionEncoder, readPartitions } from './partitions.ts'

// A run of one flow's samples, whole but for the members' names. Each sample is its time, its consumers, its
// slow-changing fields as JSON (empty when unchanged), then its counters or partitions as steps from the last sample.
const FORMAT = 1

const QUEUE_COUNTERS = [
  'ready',
  'unacked',
  'published',
  'completed',
  'redelivered',
  'delivered',
  'headTimestampMs',
] as const

const STORED_APART = new Set<string>(['atMs', 'consumers', 'partitions', 'members', ...QUEUE_COUNTERS])

const [ABSENT, NULL, FIRST_STEP] = [0, 1, 2]

type Facts = Record<string, unknown>

export class SampleEncoder {
  readonly #clock = new Clock()
  readonly #out: PbfWriter
  #facts: Facts = {}
  #factCount = 0
  #partitions: PartitionEncoder | undefined
  #counters: number[] | undefined

  constructor(out: PbfWriter) {
    this.#out = out
    out.writeVarint(FORMAT)
  }

  append(sample: Sample): void {
    this.#clock.write(this.#out, sample.atMs)
    writeFigure(this.#out, sample.consumers, 1)
    this.#writeFacts(sample as unknown as Facts)
    if (sample.kind === 'log') {
      this.#partitions ??= new PartitionEncoder()
      this.#partitions.write(this.#out, sample.partitions)
    } else {
      this.#counters ??= []
      for (const [index, name] of QUEUE_COUNTERS.entries()) writeCounter(this.#out, sample[name], this.#counters, index)
    }
  }

  #writeFacts(sample: Facts): void {
    let [count, same] = [0, true]
    for (const name in sample) {
      if (STORED_APART.has(name) || sample[name] === undefined) continue
      count++
      same &&= sample[name] === this.#facts[name]
    }
    if (same && count === this.#factCount) {
      this.#out.writeVarint(0)
      return
    }
    this.#facts = Object.fromEntries(Object.entries(sample).filter(([name]) => !STORED_APART.has(name)))
    this.#factCount = count
    this.#out.writeString(JSON.stringify(this.#facts))
  }
}

function writeCounter(out: PbfWriter, value: number | null | undefined, last: number[], index: number): void {
  if (value === undefined || value === null) {
    out.writeVarint(value === null ? NULL : ABSENT)
    return
  }
  const step = Math.round(value) - (last[index] ?? 0)
  out.writeVarint(FIRST_STEP + zigzag(step))
  last[index] = Math.round(value)
}

export function decodeSamples(bytes: Uint8Array): Sample[] {
  const input = new PbfReader(bytes)
  expectFormat(input, FORMAT, 'samples')
  const clock = new Clock()
  const samples: Sample[] = []
  const counters = QUEUE_COUNTERS.map(() => 0)
  const steps: number[] = []
  let partitions: PartitionSample[] = []
  let facts: Partial<Sample> = {}
  while (input.pos < input.length) {
    const base = { atMs: clock.read(input), consumers: readFigure(input, 1) }
    const changed = input.readString()
    if (changed) facts = JSON.parse(changed)
    if (facts.kind === 'log') {
      partitions = readPartitions(input, partitions, steps)
      samples.push({ ...facts, ...base, partitions } as Sample)
    } else {
      samples.push({ ...facts, ...base, ...readCounters(input, counters) } as Sample)
    }
  }
  return samples
}

function readCounters(input: PbfReader, last: number[]): Record<string, number | null> {
  const counters: Record<string, number | null> = {}
  for (const [index, name] of QUEUE_COUNTERS.entries()) {
    const stored = input.readVarint()
    if (stored === NULL) counters[name] = null
    else if (stored !== ABSENT) {
      last[index] = (last[index] ?? 0) + unzigzag(stored - FIRST_STEP)
      counters[name] = last[index]
    }
  }
  return counters
}
