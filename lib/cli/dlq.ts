import { UserError } from '../errors.ts'
import { formatCount, formatRate } from '../lag/words.ts'
import type { DlqView } from '../services/dlqs/view.ts'
import { theOneNamed } from './dlq-names.ts'
import { printCauses, printMessage, printMessages } from './dlq-output.ts'
import { follow, offer, type PaceOptions, paceOf } from './job.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { type Column, EXIT, printJson, printPage, tell } from './terminal.ts'

export interface DlqOptions extends RemoteOptions {
  source?: string
  vhost?: string
  scan: boolean
  allowRotation?: boolean
  search?: string
  cause?: string
  key?: string
  header?: string
  field?: string
  from?: string
  to?: string
}

export interface SelectOptions extends DlqOptions {
  all?: boolean
  id?: string[]
  yes?: boolean
}

type Filters = Partial<Record<'q' | 'cause' | 'key' | 'header' | 'field' | 'from' | 'to', string>>

function filtersOf({ search: q, cause, key, header, field, from, to }: DlqOptions): Filters {
  return { q, cause, key, header, field, from, to }
}

function openInWords({ open, openIsExact }: DlqView): string {
  return open === null ? 'unknown' : `${openIsExact || open === 0 ? '' : '~'}${formatCount(open)}`
}

const COLUMNS: Column<DlqView>[] = [
  { head: 'ID', cell: (dlq) => dlq.id },
  { head: 'SOURCE', cell: (dlq) => dlq.source },
  { head: 'DLQ', cell: ({ name, vhost }) => (vhost && vhost !== '/' ? `${name} in ${vhost}` : name) },
  { head: 'OPEN', cell: openInWords, numeric: true },
  { head: 'IN', cell: ({ arrivalsPerSecond: rate }) => (rate === null ? 'unknown' : formatRate(rate)), numeric: true },
  { head: 'FED BY', cell: ({ flows }) => flows.map(({ name }) => name).join(', ') },
]

export async function listDlqs(q: string | undefined, options: RemoteOptions & { source?: string }): Promise<number> {
  const remote = new Remote(options)
  const { source } = options
  const [, page] = await Promise.all([remote.warnOfBlindness(source), remote.list('GET /dlqs', { source, q })])
  if (options.json) printJson(page)
  else printPage(COLUMNS, page, 'No DLQ matches.')
  return EXIT.done
}

async function findDlq(remote: Remote, nameOrId: string, { source, vhost }: DlqOptions): Promise<DlqView> {
  const { items } = await remote.list('GET /dlqs', { source })
  const found = items.filter((dlq) => !vhost || dlq.vhost === vhost)
  return theOneNamed(nameOrId, found, { noun: 'DLQ', listedBy: 'dlq list', narrowedBy: '--source or --vhost' })
}

/** Gives the DLQ's id, once Lagwise's copy of it is as fresh as it can be made. */
async function scanned(remote: Remote, nameOrId: string, options: SelectOptions): Promise<string> {
  const { id } = await findDlq(remote, nameOrId, options)
  if (!options.scan || options.id) return id
  const { allowRotation } = options
  const { access, copy, activeJobId } = await remote.call('GET /dlqs/{id}', { id })
  const needsConsent = access.mode === 'rotation' && !allowRotation
  if (copy?.scannedAt && (needsConsent || activeJobId || access.mode === 'unreachable')) {
    tell(`Using the copy read at ${copy.scannedAt}. ${activeJobId ? `Job ${activeJobId} has the DLQ.` : access.reason}`)
    return id
  }
  if (needsConsent) throw new UserError('conflict', `${access.reason}\nTo consent, add --allow-rotation.`)
  const job = await follow(remote, await remote.call('POST /dlqs/{id}/scans', { id, allowRotation }))
  if (job.state !== 'done') throw new UserError('conflict', `The scan is ${job.state}. ${job.reason ?? ''}`)
  const { partial } = (await remote.call('GET /dlqs/{id}', { id })).copy ?? {}
  if (partial) tell(`Only part of the DLQ has been read. ${partial}`)
  return id
}

export async function showDlq(
  nameOrId: string,
  messageId: string | undefined,
  options: DlqOptions & { limit: number },
): Promise<number> {
  const remote = new Remote(options)
  const id = await scanned(remote, nameOrId, messageId ? { ...options, scan: false } : options)
  if (messageId) {
    const message = await remote.call('GET /dlqs/{id}/messages/{messageId}', { id, messageId })
    if (options.json) printJson(message)
    else printMessage(message)
    return EXIT.done
  }
  const messages = await remote.list('GET /dlqs/{id}/messages', { id, ...filtersOf(options) }, options.limit)
  if (!messages.scanned) throw new UserError('conflict', 'Nobody has scanned this DLQ yet. Leave out --no-scan.')
  const causes = await remote.list('GET /dlqs/{id}/causes', { id }, options.json ? Infinity : options.limit)
  if (options.json) printJson({ causes, messages })
  else {
    if (!Object.values(filtersOf(options)).some(Boolean)) printCauses(causes)
    printMessages(messages)
  }
  return EXIT.done
}

export async function exportDlq(
  nameOrId: string,
  options: DlqOptions & { format: 'jsonl' | 'csv'; unmask?: boolean; output?: string },
): Promise<number> {
  const remote = new Remote(options)
  const id = await scanned(remote, nameOrId, options)
  const input = {
    id,
    format: options.format,
    unmask: options.unmask ? 'true' : 'false',
    ...filtersOf(options),
  } as const
  if ((await remote.download('GET /dlqs/{id}/export', input, options.output)) === 0) tell('No dead letter matches.')
  return EXIT.done
}

function selectionOf(options: SelectOptions): Filters & { all?: boolean; ids?: string[] } {
  return { all: options.all, ids: options.id, ...filtersOf(options) }
}

export async function redrive(
  nameOrId: string,
  options: SelectOptions & PaceOptions & { target?: string; skipDuplicates?: boolean; skipSuperseded?: boolean },
): Promise<number> {
  const remote = new Remote(options)
  const { target, allowRotation, skipDuplicates, skipSuperseded } = options
  const input = {
    select: selectionOf(options),
    target,
    allowRotation,
    skipDuplicates,
    skipSuperseded,
    ...paceOf(options),
  }
  const id = await scanned(remote, nameOrId, options)
  return offer(remote, await remote.call('POST /dlqs/{id}/redrives', { id, ...input }), options)
}

export async function discard(nameOrId: string, options: SelectOptions & { reason: string }): Promise<number> {
  const remote = new Remote(options)
  const { reason, allowRotation } = options
  const id = await scanned(remote, nameOrId, options)
  const input = { id, select: selectionOf(options), reason, allowRotation }
  return offer(remote, await remote.call('POST /dlqs/{id}/discards', input), options)
}
