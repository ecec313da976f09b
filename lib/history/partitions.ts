import type { PbfReader, PbfWriter } from 'pbf'
import type { Landmarks, PartitionSample, Probe } from '../lag/sample.ts'
import { unzigzag, zigzag } from './numbers.ts'

// A partition starts with one number: how much further its end moved than it did last time, times four, plus one of these. In the first three, all
// else about it is as it was in the last sample.
const CAUGHT_UP = 0
const LAG_FOLLOWS = 1
const SAME_COMMIT = 2
const WRITTEN_OUT = 3

// Small numbers stand for what is not an offset; a real one is stored past them.
const ABSENT = 0
const NULL = 1
const AS_TEXT = 2
const FIRST_NUMBER = 3

const LARGEST_STEP = 2 ** 49
const PROBES: Probe['found'][] = ['record', 'markers-only', 'aborted-only', 'unreadable']
const [STABLE, BACKLOG, PROBLEM, PROBE, LANDMARKS] = [1, 2, 4, 8, 16]

/** Writes each sample's partitions as steps from the last sample's. */
export class PartitionEncoder {
  /** Each partition's id, end, commit, start, and how far its end last moved. */
  readonly #last: number[] = []
  /** Each partition's probe or problem, which last as long as a commit is stuck. */
  readonly #notes: (Probe | string | undefined)[] = []

  write(out: PbfWriter, partitions: PartitionSample[]): void {
    out.writeVarint(partitions.length)
    for (let index = 0; index < partitions.length; index++)
      this.#writeOne(out, partitions[index] as PartitionSample, index)
    this.#last.length = partitions.length * 5
  }

  #writeOne(out: PbfWriter, partition: PartitionSample, index: number): void {
    const { id, stable, backlog, problem, probe, landmarks } = partition
    const last = this.#last
    const at = index * 5
    const end = asNumber(partition.end)
    const committed = asNumber(partition.committed)
    const start = asNumber(partition.start)
    const note = probe ?? problem
    const regular = end >= 0 && (stable ?? backlog ?? (probe && problem)) === undefined
    const step = end - (last[at + 1] ?? Number.NaN)
    const follows =
      regular && !landmarks && step >= 0 && id === last[at] && start === last[at + 3] && note === this.#notes[index]

    const change = zigzag(step - (last[at + 4] ?? 0))
    last[at + 4] = step
    if (follows && committed === end) out.writeVarint(change * 4 + CAUGHT_UP)
    else if (follows && committed === last[at + 2]) out.writeVarint(change * 4 + SAME_COMMIT)
    else if (follows && committed >= 0 && committed < end) {
      out.writeVarint(change * 4 + LAG_FOLLOWS)
      out.writeVarint(end - committed)
    } else {
      writeOut(out, partition)
      last[at + 4] = 0
    }

    last[at] = id
    last[at + 1] = regular ? end : Number.NaN
    last[at + 2] = committed
    last[at + 3] = start
    if (note !== this.#notes[index]) this.#notes[index] = note
  }
}

/** `steps` is how far each end last moved, and is kept up to date. */
export function readPartitions(input: PbfReader, last: PartitionSample[], steps: number[]): PartitionSample[] {
  return Array.from({ length: input.readVarint() }, (_, index) => {
    const head = input.readVarint()
    const form = head % 4
    const step = form === WRITTEN_OUT ? 0 : (steps[index] ?? 0) + unzigzag((head - form) / 4)
    steps[index] = step
    if (form === WRITTEN_OUT) return readWrittenOut(input, (head - form) / 4)
    const before = last[index] as PartitionSample
    const end = (before.end ?? 0n) + BigInt(step)
    // Copied whole and then changed, which is several times faster than leaving a key out.
    const partition = { ...before }
    if (partition.landmarks) delete partition.landmarks
    partition.end = end
    if (form !== SAME_COMMIT) partition.committed = form === LAG_FOLLOWS ? end - BigInt(input.readVarint()) : end
    return partition
  })
}

/** For comparing with the last sample. An offset too large to step from is NaN, and so equal to nothing. */
function asNumber(offset: bigint | null | undefined): number {
  if (offset === undefined) return -2
  if (offset === null) return -1
  const value = Number(offset)
  return value >= 0 && value < LARGEST_STEP ? value : Number.NaN
}

function writeOffset(out: PbfWriter, offset: bigint | null | undefined): void {
  const value = asNumber(offset)
  if (Number.isNaN(value)) {
    out.writeVarint(AS_TEXT)
    out.writeString(String(offset))
  } else out.writeVarint(offset === undefined ? ABSENT : offset === null ? NULL : FIRST_NUMBER + value)
}

function readOffset(input: PbfReader): bigint | null | undefined {
  const stored = input.readVarint()
  if (stored === ABSENT) return undefined
  if (stored === NULL) return null
  return BigInt(stored === AS_TEXT ? input.readString() : stored - FIRST_NUMBER)
}

function writeOut(out: PbfWriter, partition: PartitionSample): void {
  const { id, end, committed, start, stable, backlog, problem, probe, landmarks } = partition
  const has = (value: unknown, flag: number): number => (value === undefined ? 0 : flag)
  const flags =
    has(stable, STABLE) + has(backlog, BACKLOG) + has(problem, PROBLEM) + has(probe, PROBE) + has(landmarks, LANDMARKS)
  out.writeVarint(flags * 4 + WRITTEN_OUT)
  out.writeVarint(id)
  writeOffset(out, end)
  writeOffset(out, committed)
  writeOffset(out, start)
  if (stable !== undefined) writeOffset(out, stable)
  if (backlog !== undefined) out.writeSVarint(backlog)
  if (problem !== undefined) out.writeString(problem)
  if (probe) writeProbe(out, probe)
  if (landmarks) writeLandmarks(out, landmarks)
}

function readWrittenOut(input: PbfReader, flags: number): PartitionSample {
  const partition: PartitionSample = {
    id: input.readVarint(),
    end: readOffset(input) ?? null,
    committed: readOffset(input) ?? null,
  }
  const start = readOffset(input)
  if (start !== undefined) partition.start = start
  if (flags & STABLE) partition.stable = readOffset(input) as bigint
  if (flags & BACKLOG) partition.backlog = input.readSVarint()
  if (flags & PROBLEM) partition.problem = input.readString()
  if (flags & PROBE) partition.probe = readProbe(input)
  if (flags & LANDMARKS) partition.landmarks = readLandmarks(input)
  return partition
}

function writeProbe(out: PbfWriter, probe: Probe): void {
  out.writeVarint(PROBES.indexOf(probe.found))
  if (probe.found === 'unreadable') out.writeString(probe.reason)
  else writeOffset(out, probe.found === 'record' ? probe.offset : probe.upTo)
  if (probe.found === 'record') out.writeDouble(probe.timestampMs)
}

function readProbe(input: PbfReader): Probe {
  const found = PROBES[input.readVarint()] as Probe['found']
  if (found === 'unreadable') return { found, reason: input.readString() }
  const offset = readOffset(input) as bigint
  return found === 'record' ? { found, offset, timestampMs: input.readDouble() } : { found, upTo: offset }
}

function writeLandmarks(out: PbfWriter, { origin, points }: Landmarks): void {
  out.writeBoolean(origin === 'polls')
  out.writeVarint(points.length)
  let lastMs = 0
  for (const { atMs, end } of points) {
    out.writeSVarint(Math.round(atMs) - lastMs)
    writeOffset(out, end)
    lastMs = Math.round(atMs)
  }
}

function readLandmarks(input: PbfReader): Landmarks {
  const origin = input.readBoolean() ? 'polls' : 'timestamps'
  let atMs = 0
  // The reader gives zeros past its end, so a damaged count would go on for billions.
  const points = Array.from({ length: Math.min(input.readVarint(), input.length - input.pos) }, () => {
    atMs += input.readSVarint()
    return { atMs, end: readOffset(input) as bigint }
  })
  return { origin, points }
}
