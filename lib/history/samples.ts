import { PbfReader, type PbfWriter } from 'pbf'
import type { PartitionSample, Sample } from '../lag/sample.ts'
import { Clock, expectFormat, readFigure, writeFigure } from './numbers.ts'

// A run of one flow's samples, whole but for the members' names. Each sample is its time, its consumers, its
// slow-changing fields as JSON (empty when unchanged), then its counters or partitions as steps from the last sample.
const FORMAT = 1

const QUEUE_COUNTERS = ['ready', 'unacked', 'published', 'completed', 'redelivered', 'headTimestampMs'] as const

// A partition starts with one number: how far its end moved, times four, plus one of these.
const CAUGHT_UP = 0
const LAG_FOLLOWS = 1
const SAME_COMMIT = 2
const WRITTEN_OUT = 3

// Small numbers stand for what is not a number; a real one is stored past them.
const ABSENT = 0
const NULL = 1
const AS_TEXT = 2
const FIRST_NUMBER = 3

const LARGEST_STEP = 2 ** 50

export class SampleEncoder {
  readonly #clock = new Clock()
  readonly #out: PbfWriter
  #facts = ''
  /** The last queue counters, or each partition's id, end, commit and start. */
  readonly #last: number[] = []

  constructor(out: PbfWriter) {
    this.#out = out
    out.writeVarint(FORMAT)
  }

  append(sample: Sample): void {
    this.#clock.write(this.#out, sample.atMs)
    writeFigure(this.#out, sample.consumers, 1)
    if (sample.kind === 'log') {
      const { atMs, consumers, partitions, members, ...facts } = sample
      this.#writeFacts(facts)
      this.#out.writeVarint(partitions.length)
      for (const [index, partition] of partitions.entries()) this.#writePartition(partition, index * 4)
      this.#last.length = partitions.length * 4
    } else {
      const { atMs, consumers, ready, unacked, published, completed, redelivered, headTimestampMs, ...facts } = sample
      this.#writeFacts(facts)
      for (const [index, name] of QUEUE_COUNTERS.entries()) this.#writeCounter(sample[name], index)
    }
  }

  #writeFacts(facts: object): void {
    const text = JSON.stringify(facts)
    this.#out.writeString(text === this.#facts ? '' : text)
    if (text !== this.#facts) this.#facts = text
  }

  #writeCounter(value: number | null | undefined, at: number): void {
    if (value === undefined || value === null) {
      this.#out.writeVarint(value === null ? NULL : ABSENT)
      return
    }
    const step = Math.round(value) - (this.#last[at] ?? 0)
    this.#out.writeVarint(FIRST_NUMBER + (step < 0 ? -2 * step - 1 : 2 * step))
    this.#last[at] = Math.round(value)
  }

  #writePartition(partition: PartitionSample, at: number): void {
    const out = this.#out
    const last = this.#last
    const end = asNumber(partition.end)
    const committed = asNumber(partition.committed)
    const start = asNumber(partition.start)
    const step = end - (last[at + 1] ?? Number.NaN)
    const plain = !hasExtras(partition) && partition.id === last[at] && start === last[at + 3] && step >= 0

    if (plain && end >= 0 && committed === end) out.writeVarint(step * 4 + CAUGHT_UP)
    else if (plain && end >= 0 && committed === last[at + 2]) out.writeVarint(step * 4 + SAME_COMMIT)
    else if (plain && end >= 0 && committed >= 0) {
      out.writeVarint(step * 4 + LAG_FOLLOWS)
      out.writeSVarint(end - committed)
    } else writeOut(out, partition)

    last[at] = partition.id
    last[at + 1] = end < 0 ? Number.NaN : end
    last[at + 2] = committed
    last[at + 3] = start
  }
}

/** For comparing with the last sample. An offset too large to step from is NaN, and so equal to nothing. */
function asNumber(offset: bigint | null | undefined): number {
  if (offset === undefined) return -2
  if (offset === null) return -1
  const value = Number(offset)
  return value >= 0 && value < LARGEST_STEP ? value : Number.NaN
}

function hasExtras({ stable, backlog, problem, probe, landmarks }: PartitionSample): boolean {
  return (stable ?? backlog ?? problem ?? probe ?? landmarks) !== undefined
}

function writeOut(out: PbfWriter, partition: PartitionSample): void {
  const { id, end, committed, start, ...extras } = partition
  out.writeVarint(WRITTEN_OUT)
  out.writeVarint(id)
  for (const offset of [end, committed, start]) {
    const value = asNumber(offset)
    if (Number.isNaN(value)) {
      out.writeVarint(AS_TEXT)
      out.writeString(String(offset))
    } else out.writeVarint(offset === undefined ? ABSENT : offset === null ? NULL : FIRST_NUMBER + value)
  }
  const tagBigints = (_: string, value: unknown): unknown =>
    typeof value === 'bigint' ? { bigint: `${value}` } : value
  out.writeString(hasExtras(partition) ? JSON.stringify(extras, tagBigints) : '')
}

export function decodeSamples(bytes: Uint8Array): Sample[] {
  const input = new PbfReader(bytes)
  expectFormat(input, FORMAT, 'samples')
  const clock = new Clock()
  const samples: Sample[] = []
  const counters = QUEUE_COUNTERS.map(() => 0)
  let partitions: PartitionSample[] = []
  let facts: Partial<Sample> = {}
  while (input.pos < input.length) {
    const base = { atMs: clock.read(input), consumers: readFigure(input, 1) }
    const changed = input.readString()
    if (changed) facts = JSON.parse(changed)
    if (facts.kind === 'log') {
      partitions = Array.from({ length: input.readVarint() }, (_, index) => readPartition(input, partitions[index]))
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
      const folded = stored - FIRST_NUMBER
      last[index] = (last[index] ?? 0) + (folded % 2 ? -(folded + 1) / 2 : folded / 2)
      counters[name] = last[index]
    }
  }
  return counters
}

function readPartition(input: PbfReader, last: PartitionSample | undefined): PartitionSample {
  const head = input.readVarint()
  const form = head % 4
  if (form === WRITTEN_OUT || !last) {
    const id = input.readVarint()
    const [end = null, committed = null, start] = [readOffset(input), readOffset(input), readOffset(input)]
    const extras = JSON.parse(input.readString() || '{}', (_, value) => (value?.bigint ? BigInt(value.bigint) : value))
    return { id, end, committed, ...(start !== undefined && { start }), ...extras }
  }
  const end = (last.end ?? 0n) + BigInt((head - form) / 4)
  const committed = form === SAME_COMMIT ? last.committed : end - BigInt(form === LAG_FOLLOWS ? input.readSVarint() : 0)
  return { id: last.id, end, committed, ...(last.start !== undefined && { start: last.start }) }
}

function readOffset(input: PbfReader): bigint | null | undefined {
  const stored = input.readVarint()
  if (stored === ABSENT) return undefined
  if (stored === NULL) return null
  return BigInt(stored === AS_TEXT ? input.readString() : stored - FIRST_NUMBER)
}
