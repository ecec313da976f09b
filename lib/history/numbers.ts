import type { PbfReader, PbfWriter } from 'pbf'

/** Writes a figure that is never negative, in steps of 1/scale, and keeps unknown apart from zero. */
export function writeFigure(out: PbfWriter, value: number | null, scale: number): void {
  out.writeVarint(toStored(value, scale))
}

export function toStored(value: number | null, scale: number): number {
  return value === null ? 0 : Math.min(Math.round(Math.max(0, value) * scale) + 1, 2 ** 51)
}

export function readFigure(input: PbfReader, scale: number): number | null {
  return fromStored(input.readVarint(), scale)
}

export function fromStored(stored: number, scale: number): number | null {
  return stored === 0 ? null : (stored - 1) / scale
}

export const SECONDS_SCALE = 10
export const RATE_SCALE = 100

/** Poll times, each as its gap's difference from the last gap, which is about a byte. */
export class Clock {
  #atMs = 0
  #gapMs = 0

  write(out: PbfWriter, atMs: number): void {
    const gapMs = Math.round(atMs) - this.#atMs
    out.writeSVarint(gapMs - this.#gapMs)
    this.#advance(gapMs)
  }

  read(input: PbfReader): number {
    this.#advance(this.#gapMs + input.readSVarint())
    return this.#atMs
  }

  #advance(gapMs: number): void {
    this.#gapMs = this.#atMs === 0 ? 0 : gapMs
    this.#atMs += gapMs
  }
}

export function expectFormat(input: PbfReader, format: number, what: string): void {
  const found = input.readVarint()
  if (found !== format) throw new Error(`Stored ${what} have format ${found}, which this Lagwise does not know`)
}

/** Folds the sign into the lowest bit, so that a small number of either sign can share a byte with a flag. */
export function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value
}

export function unzigzag(folded: number): number {
  return folded % 2 ? -(folded + 1) / 2 : folded / 2
}
