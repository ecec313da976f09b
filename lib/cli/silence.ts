import type { SilenceMatch } from '../config/silence.ts'
import { formatCount } from '../lag/words.ts'
import type { SilenceView } from '../services/silences/view.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { type Column, EXIT, printJson, printPage, printTable, tell } from './terminal.ts'

export interface SilenceOptions extends RemoteOptions, SilenceMatch {
  flow?: string
  for?: string
  until?: string
  starts?: string
  reason: string
}

function matchInWords({ match }: SilenceView): string {
  return Object.entries(match)
    .map(([key, value]) => `${key}=${value}`)
    .join(' ')
}

const COLUMNS: Column<SilenceView>[] = [
  { head: 'ID', cell: (silence) => silence.id },
  { head: 'STATE', cell: (silence) => silence.state },
  { head: 'MATCH', cell: matchInWords },
  { head: 'ENDS', cell: (silence) => silence.endsAt.replace(/\.\d+/, '') },
  { head: 'BY', cell: (silence) => silence.author },
  { head: 'REASON', cell: (silence) => silence.reason },
]

function show(silence: SilenceView, { json }: RemoteOptions): number {
  if (json) printJson(silence)
  else printTable(COLUMNS, [silence])
  return EXIT.done
}

export async function addSilence(options: SilenceOptions): Promise<number> {
  const remote = new Remote(options)
  const { source, group, topic, vhost, queue, rule, kind, flow: flowId, reason } = options
  const match = { source, group, topic, vhost, queue, rule, kind, flowId }
  const reach = await remote.call('POST /silence-previews', { match, limit: 1 })
  const times = { duration: options.for, endsAt: options.until, startsAt: options.starts }
  const silence = await remote.call('POST /silences', { match, reason, ...times })
  tell(
    reach.flows + reach.total === 0
      ? 'It matches no flow or alert at present. Check the names.'
      : `It reaches ${formatCount(reach.flows, 'flow')} and ${formatCount(reach.total, 'open alert')}.`,
  )
  return show(silence, options)
}

export async function listSilences(options: RemoteOptions & { all?: boolean }): Promise<number> {
  const page = await new Remote(options).list('GET /silences', { state: options.all ? [] : ['active', 'scheduled'] })
  if (options.json) printJson(page)
  else printPage(COLUMNS, page, 'Nothing is silenced.')
  return EXIT.done
}

export async function endSilence(id: string, options: RemoteOptions): Promise<number> {
  return show(await new Remote(options).call('DELETE /silences/{id}', { id }), options)
}
