import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { PbfReader, PbfWriter } from 'pbf'
import { expectFormat, RATE_SCALE, readFigure, SECONDS_SCALE, writeFigure } from '../history/numbers.ts'
import type { Chunk } from '../history/recorder.ts'
import type { PartitionReading, Reading } from '../lag/reading.ts'
import type { Member } from '../lag/sample.ts'

export interface FlowDetail {
  reading: Reading
  members: Member[]
  sparkline: (number | null)[]
  /** History that is not yet in a chunk of its own. It ends with the last poll's sample. */
  recent: Chunk
}

const FORMAT = 1
// A page of flows unpacks only the blocks that it shows.
const FLOWS_PER_BLOCK = 64
const STATES: PartitionReading['state'][] = ['caught-up', 'moving', 'stalled', 'never-committed', 'unknown']
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: -1 }, chunkSize: 16 * 1024 }

/** Packs a block as soon as it is full, so that a poll's readings are never all alive at once. */
export class DetailPacker {
  readonly #blocks: Uint8Array[] = []
  readonly #numbers = new PbfWriter()
  #texts: [Omit<Reading, 'partitions'>, Member[]][] = []
  #count = 0

  /** Gives the flow's place. */
  add(detail: FlowDetail): number {
    const reading = { ...detail.reading, partitions: undefined }
    writeNumbers(this.#numbers, detail)
    if (this.#texts.push([reading, detail.members]) === FLOWS_PER_BLOCK) this.#closeBlock()
    return this.#count++
  }

  finish(): Buffer<ArrayBuffer> {
    if (this.#texts.length > 0) this.#closeBlock()
    const lengths = new PbfWriter()
    lengths.writeVarint(FORMAT)
    lengths.writeVarint(this.#blocks.length)
    for (const block of this.#blocks) lengths.writeVarint(block.length)
    return Buffer.concat([lengths.finish(), ...this.#blocks])
  }

  #closeBlock(): void {
    const numbers = this.#numbers
    this.#blocks.push(zstdCompressSync(JSON.stringify(this.#texts), FAST), numbers.buf.slice(0, numbers.pos))
    numbers.pos = 0
    this.#texts = []
  }
}

/** Gives each flow's detail by its place in the snapshot, unpacking on demand. */
export function unpackDetails(body: Uint8Array): (index: number) => FlowDetail {
  const input = new PbfReader(body)
  expectFormat(input, FORMAT, 'readings')
  const lengths = Array.from({ length: input.readVarint() }, () => input.readVarint())
  let at = input.pos
  const parts = lengths.map((length) => {
    at += length
    return body.subarray(at - length, at)
  })
  // Held weakly: a walk over every flow must not leave them all unpacked.
  const unpacked = new Map<number, WeakRef<FlowDetail[]>>()
  return (index) => {
    const number = Math.floor(index / FLOWS_PER_BLOCK)
    let block = unpacked.get(number)?.deref()
    if (!block) {
      block = unpackBlock(parts[2 * number] as Uint8Array, parts[2 * number + 1] as Uint8Array)
      unpacked.set(number, new WeakRef(block))
    }
    return block[index % FLOWS_PER_BLOCK] as FlowDetail
  }
}

function writeNumbers(out: PbfWriter, { reading, sparkline, recent }: FlowDetail): void {
  out.writeVarint(reading.partitions.length)
  for (const partition of reading.partitions) {
    out.writeVarint(partition.id * 8 + STATES.indexOf(partition.state))
    writeFigure(out, partition.backlog, 1)
    writeFigure(out, partition.waitingSeconds, SECONDS_SCALE)
    writeFigure(out, partition.arrivalsPerSecond, RATE_SCALE)
    writeFigure(out, partition.drainPerSecond, RATE_SCALE)
  }
  out.writeVarint(sparkline.length)
  for (const seconds of sparkline) writeFigure(out, seconds, SECONDS_SCALE)
  out.writeDouble(recent.fromMs)
  out.writeDouble(recent.toMs)
  out.writeBytes(recent.points)
  out.writeBytes(recent.samples)
}

function unpackBlock(text: Uint8Array, numbers: Uint8Array): FlowDetail[] {
  const input = new PbfReader(numbers)
  const flows: [Reading, Member[]][] = JSON.parse(zstdDecompressSync(text).toString())
  return flows.map(([reading, members]) => {
    reading.partitions = Array.from({ length: input.readVarint() }, () => readPartition(input))
    const sparkline = Array.from({ length: input.readVarint() }, () => readFigure(input, SECONDS_SCALE))
    const span = { fromMs: input.readDouble(), toMs: input.readDouble() }
    return { reading, members, sparkline, recent: { ...span, points: input.readBytes(), samples: input.readBytes() } }
  })
}

function readPartition(input: PbfReader): PartitionReading {
  const head = input.readVarint()
  return {
    id: Math.floor(head / 8),
    state: STATES[head % 8] ?? 'unknown',
    backlog: readFigure(input, 1),
    waitingSeconds: readFigure(input, SECONDS_SCALE),
    arrivalsPerSecond: readFigure(input, RATE_SCALE),
    drainPerSecond: readFigure(input, RATE_SCALE),
  }
}
