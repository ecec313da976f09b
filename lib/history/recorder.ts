import { PbfWriter } from 'pbf'
import { valueOrNull } from '../lag/figure.ts'
import type { Reading } from '../lag/reading.ts'
import type { Sample } from '../lag/sample.ts'
import { PointEncoder } from './points.ts'
import { SampleEncoder } from './samples.ts'

/** A run of one flow's polls. */
export interface Chunk {
  fromMs: number
  toMs: number
  points: Uint8Array
  samples: Uint8Array
}

// The open chunk is rewritten with every snapshot, and each closed one is a row: this keeps both costs small.
const POLLS_PER_CHUNK = 30
const SPARKLINE_POLLS = 40

/** Gathers one flow's polls into chunks. */
export class Recorder {
  readonly sparkline: (number | null)[]
  #points = new PbfWriter()
  #samples = new PbfWriter()
  #pointEncoder = new PointEncoder(this.#points)
  #sampleEncoder = new SampleEncoder(this.#samples)
  #fromMs = Number.POSITIVE_INFINITY
  #toMs = 0
  #room: number

  /** `stagger` varies the length of the first chunk, so that a source's flows do not all close theirs in the same poll. */
  constructor(stagger: number, sparkline: (number | null)[] = []) {
    this.#room = POLLS_PER_CHUNK + 1 + (stagger % POLLS_PER_CHUNK) - Math.floor(POLLS_PER_CHUNK / 2)
    this.sparkline = sparkline
  }

  /** Gives back the chunk that had to be closed to make room, if any. The open chunk always ends with this poll. */
  record(sample: Sample, reading: Reading): Chunk | null {
    const closed = this.#room === 0 ? this.#close() : null
    this.#room--
    this.#sampleEncoder.append(sample)
    this.#pointEncoder.append(reading)
    this.#fromMs = Math.min(this.#fromMs, sample.atMs)
    this.#toMs = Math.max(this.#toMs, sample.atMs)
    if (this.sparkline.push(valueOrNull(reading.figures.waitingSeconds)) > SPARKLINE_POLLS) this.sparkline.shift()
    return closed
  }

  /** A view of the recorder's own bytes, good until the next `record`. */
  get open(): Chunk {
    return {
      fromMs: this.#fromMs,
      toMs: this.#toMs,
      points: this.#points.buf.subarray(0, this.#points.pos),
      samples: this.#samples.buf.subarray(0, this.#samples.pos),
    }
  }

  #close(): Chunk {
    const closed = this.open
    this.#points = new PbfWriter()
    this.#samples = new PbfWriter()
    this.#pointEncoder = new PointEncoder(this.#points)
    this.#sampleEncoder = new SampleEncoder(this.#samples)
    this.#fromMs = Number.POSITIVE_INFINITY
    this.#toMs = 0
    this.#room = POLLS_PER_CHUNK
    return closed
  }
}
