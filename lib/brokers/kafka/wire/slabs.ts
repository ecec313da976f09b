import { ByteWriter } from './bytes.ts'

const SLAB_BYTES = 1024 * 1024

/**
 * Room to write in that is used again. Fresh buffers count towards V8's heap limit, and at a re-drive's pace the
 * collections that they set off cost more than the re-drive.
 */
export class Slabs {
  /** Oldest first. */
  readonly #used: ByteWriter[] = []
  readonly #free: ByteWriter[] = []

  /** A writer with room for `size` bytes past its position. */
  withRoomFor(size: number): ByteWriter {
    const last = this.#used.at(-1)
    if (last && last.position + size <= last.buffer.length) return last
    const next = (size <= SLAB_BYTES && this.#free.pop()) || new ByteWriter(Math.max(size, SLAB_BYTES))
    next.position = 0
    this.#used.push(next)
    return next
  }

  /** Lets all that was written before `written` be overwritten. */
  freeBefore(written: Buffer): void {
    this.#freeOldest(this.#used.findIndex(({ buffer }) => buffer.buffer === written.buffer))
  }

  freeAll(): void {
    this.#freeOldest(this.#used.length)
  }

  #freeOldest(count: number): void {
    this.#free.push(...this.#used.splice(0, count).filter(({ buffer }) => buffer.length === SLAB_BYTES))
  }
}
