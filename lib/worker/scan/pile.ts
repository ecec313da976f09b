import { ChunkPacker } from '../../dead-letters/chunk.ts'
import type { Examine } from '../../dead-letters/facts.ts'
import type { DeadLetter, Message } from '../../dead-letters/message.ts'
import { type CauseChanges, changeCauses, noteChange } from '../../store/dead-letters/causes.ts'
import type { DlqCopy } from '../../store/dead-letters/dlqs.ts'
import { countReturns } from '../../store/dead-letters/jobs.ts'
import { insertChunks } from '../../store/dead-letters/letters.ts'
import type { Db } from '../../store/store.ts'

/**
 * What a scan has read and not yet stored. A dead letter is packed as it comes, so that its many small objects die
 * young, and thousands share one commit.
 */
export interface Pile {
  add(letter: DeadLetter, decoded?: Message): void
  /** About what it would add to the copy. */
  bytes(): number
  /** Empties the pile, and gives the write that stores it. The slow part is done by then, so the write is short. */
  take(): (tx: Db) => Promise<void>
}

export function createPile(copy: DlqCopy, examine: Examine): Pile {
  const packer = new ChunkPacker()
  let causes: CauseChanges = new Map()
  let returns = new Map<string, number>()
  return {
    add(letter, decoded) {
      const examined = examine(letter.message, decoded)
      const { facts, cause, failedAtMs, redrivenBy } = examined
      packer.add(letter, examined)
      noteChange(causes, facts.causeId, failedAtMs, cause)
      if (redrivenBy) returns.set(redrivenBy, (returns.get(redrivenBy) ?? 0) + 1)
    },
    bytes: () => packer.bytes,
    take() {
      const taken = { chunks: packer.take(), causes, returns }
      ;[causes, returns] = [new Map(), new Map()]
      return async (tx) => {
        copy.bytes += await insertChunks(tx, copy.dlqId, taken.chunks)
        await changeCauses(tx, copy.dlqId, taken.causes, 1, copy.scannedAtMs === null ? null : Date.now())
        await countReturns(tx, taken.returns)
      }
    },
  }
}
