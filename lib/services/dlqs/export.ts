import { z } from 'zod'
import { csvLine, exportMessage } from '../../dead-letters/export.ts'
import { explain } from '../../dead-letters/failure.ts'
import { type DlqPolicy, nameOf } from '../../dead-letters/policy.ts'
import { veilFor } from '../../dead-letters/shown.ts'
import { UserError } from '../../errors.ts'
import { defineService } from '../service.ts'
import { download, streamText } from '../stream.ts'
import { findLetters, openHits, type Stored } from './find.ts'
import { filters, id } from './input.ts'
import { dlqEntry, requireDlq, requireUnmasked } from './place.ts'
import { presentFacts, presentMessage } from './present.ts'

const COLUMNS = [
  'id',
  'state',
  'partition',
  'offset',
  'failedAt',
  'origin',
  'causeId',
  'exception',
  'error',
  'redrives',
] as const
// A spreadsheet's cell holds 32,767 characters.
const CELL = { key: 32_000, body: 32_000, error: 32_000 }

const FORMATS = {
  jsonl: {
    type: 'application/x-ndjson',
    head: '',
    line(stored: Stored, { reader, masker }: DlqPolicy): string {
      const { message, decoded } = stored
      const failure = explain(message, reader)
      const veil = veilFor(decoded.message, failure.headers, masker)
      const parts = exportMessage(message, decoded.message, masker, failure.headers, veil)
      return `${JSON.stringify({ version: 1, ...presentFacts(stored, failure, veil), ...parts })}\n`
    },
  },
  csv: {
    type: 'text/csv; charset=utf-8',
    // Without the byte order mark, Excel does not read it as UTF-8.
    head: `\ufeff${csvLine([...COLUMNS, 'key', 'body', 'bodyFormat', 'bodyTruncated'])}`,
    line(stored: Stored, policy: DlqPolicy): string {
      const view = presentMessage(stored, policy, CELL)
      const { key, body } = view
      return csvLine([
        ...COLUMNS.map((column) => view[column]),
        key.text,
        body.text,
        body.format,
        String(body.truncated),
      ])
    },
  },
}

export const exportMessages = defineService({
  summary: "Download dead letters from a DLQ's copy: byte for byte as JSON Lines, or for a spreadsheet as CSV",
  role: 'operator',
  honoursLimits: true,
  input: z.object({
    id,
    format: z.enum(['jsonl', 'csv']).default('jsonl'),
    unmask: z.enum(['true', 'false']).default('false').describe('Leave secrets in. Needs the right to unmask'),
    state: z.enum(['open', 'any']).default('open'),
    ...filters,
  }),
  output: download('application/x-ndjson', 'text/csv'),
  async run(context, { id: dlqId, format, unmask, ...query }) {
    const unmasked = unmask === 'true'
    const found = await requireDlq(context, dlqId)
    const place = unmasked ? requireUnmasked(context, found) : found
    if (!place.copy) throw new UserError('conflict', 'Nobody has scanned this DLQ, so there is nothing to export yet.')
    const name = nameOf(place.dlq.address)
    await context.change(dlqEntry(unmasked ? 'export-unmasked' : 'export', place, { format }), async () => {})

    const { type, head, line } = FORMATS[format]
    // A download may outlast a call's deadline. It ends when its reader goes.
    const unhurried = { ...context, signal: new AbortController().signal }
    async function* pieces(): AsyncGenerator<string> {
      yield head
      for await (const hits of findLetters(unhurried, place, query)) {
        for await (const letters of openHits(unhurried, place, [hits]))
          yield letters.map((stored) => line(stored, place.policy)).join('')
      }
    }
    const response = streamText(pieces(), type)
    response.headers.set('content-disposition', `attachment; filename="${name.replace(/[^\w.-]/g, '_')}.${format}"`)
    return response
  },
})
