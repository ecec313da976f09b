import { setImmediate as breathe } from 'node:timers/promises'
import { z } from 'zod'
import { createDecoder, type Decoded } from '../../brokers/schema-registry.ts'
import { indexHeaders, plausibleMs } from '../../dead-letters/headers.ts'
import type { Masker } from '../../dead-letters/mask.ts'
import type { DeadLetter } from '../../dead-letters/message.ts'
import { policyFor } from '../../dead-letters/policy.ts'
import { framed } from '../../dead-letters/schemas.ts'
import { unpackedBody, veilFor } from '../../dead-letters/shown.ts'
import { MOST_SKIPPED } from '../../dead-letters/skip.ts'
import { judgeBody, suspicions, type Verdict } from '../../dead-letters/suspects.ts'
import { presentParts } from '../dlqs/present.ts'
import { messageDetailView } from '../dlqs/view.ts'
import { defineService, timeOf } from '../service.ts'
import { describeDamage, MOST_READ_BYTES, readFromCommit, requireStall } from './partition.ts'

const SHOWN = { key: 200, body: 2000, headers: 20, headerChars: 200 }

/** The notes that blame the record, and not a registry that is away or not set up. */
const UNDECODABLE = /^Not (valid|decompressed) |the registry does not have it$/

const recordView = messageDetailView.pick({ timestamp: true, key: true, body: true, headers: true }).extend({
  offset: z.string(),
  suspect: z.string().nullable().describe('Why a consumer may be unable to decode it'),
})

export type RecordView = z.infer<typeof recordView>

const recordsView = z.object({
  committed: z.string(),
  members: z.number(),
  dlqs: z.array(z.string()).describe('Where a skip can copy to, the default first'),
  items: z.array(recordView),
  atEnd: z.boolean().describe('False when the partition may hold more'),
  damage: z.string().nullable().describe('Why the read stopped at a batch'),
})

export type RecordsView = z.infer<typeof recordsView>

interface Examined {
  shown: Omit<RecordView, 'suspect'>
  verdict: Verdict
  bytes: number
}

function examine({ message: wire, position }: DeadLetter, decoded: Decoded, masker: Masker): Examined {
  const { message, keyNote, bodyNote } = decoded
  const headers = indexHeaders(message.headers)
  const veil = veilFor(message, headers, masker)
  const { bytes, note } = unpackedBody(message, headers)
  // A key that is a number begins with zeros too, as if it named a schema that the registry lacks.
  const notes = [note, bodyNote, keyNote?.startsWith('Not valid') ? keyNote : null]
  const problem = notes.find((each) => each && UNDECODABLE.test(each))
  return {
    shown: {
      offset: String(position?.offset),
      timestamp: timeOf(plausibleMs(message.timestampMs)),
      ...presentParts(wire, decoded, { headers, veil }, SHOWN),
      headers: message.headers.slice(0, SHOWN.headers).map((header) => veil.header(header, SHOWN.headerChars)),
    },
    verdict: problem
      ? { problem: veil.text(problem) }
      : judgeBody(bytes, framed(wire.body, wire.headers, 'value') !== null),
    bytes: bytes?.length ?? 0,
  }
}

export const listRecordsAtCommit = defineService({
  summary: "A partition's records from the group's commit onward, masked, with the undecodable ones flagged",
  role: 'operator',
  honoursLimits: true,
  input: z.object({
    id: z.string(),
    partition: z.coerce.number<number>().int().min(0),
    limit: z.coerce.number<number>().int().min(1).max(MOST_SKIPPED).default(MOST_SKIPPED),
  }),
  output: recordsView,
  async run(context, { id, partition, limit }) {
    const stall = await requireStall(context, id, partition)
    const { source, group, topic, members, dlqs } = stall
    await context.noteLook({
      action: 'flow.view-records',
      subject: `Partition ${partition} of ${topic} (${source.name}), from offset ${stall.committed}`,
      detail: { flowId: id, group },
    })
    const { masker } = policyFor({ topic }, source.deadLetters)
    const decode = createDecoder(source.deadLetters)
    const records: Examined[] = []
    let bytes = 0
    const answer = (atEnd: boolean, damage: string | null = null): RecordsView => {
      const suspects = suspicions(records.map(({ verdict }) => verdict))
      const items = records.map(({ shown }, at) => ({ ...shown, suspect: suspects[at] ?? null }))
      return { committed: String(stall.committed), members, dlqs, items, atEnd, damage }
    }
    for await (const { letters, atEnd, unreadable } of readFromCommit(context, stall, limit)) {
      for (const letter of letters) {
        const record = examine(letter, await decode(letter.message), masker)
        records.push(record)
        bytes += record.bytes
        if (bytes > MOST_READ_BYTES) return answer(false)
        await breathe()
      }
      if (atEnd || unreadable) return answer(atEnd, unreadable && describeDamage(unreadable))
    }
    return answer(false)
  },
})
