import type { AlertState, Severity } from '../alerts/alert.ts'
import { formatSeconds } from '../lag/words.ts'
import type { AlertView } from '../services/alerts/view.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { type Column, EXIT, printJson, printPage } from './terminal.ts'

export interface AlertsOptions extends RemoteOptions {
  source?: string
  state: AlertState[]
  severity?: Severity
  limit?: number
  exitCode?: boolean
}

function lasted({ since, resolvedAt }: AlertView): string {
  return formatSeconds(((resolvedAt ? Date.parse(resolvedAt) : Date.now()) - Date.parse(since)) / 1000)
}

function noteOn({ muted, acknowledged }: AlertView): string {
  return muted ? ` (muted: ${muted.reason})` : acknowledged ? ` (acknowledged by ${acknowledged.by})` : ''
}

const COLUMNS: Column<AlertView>[] = [
  { head: 'SEVERITY', cell: (alert) => alert.severity },
  { head: 'STATE', cell: (alert) => alert.state },
  { head: 'KIND', cell: (alert) => alert.kind },
  { head: 'FOR', cell: lasted, numeric: true },
  { head: 'SOURCE', cell: (alert) => alert.source },
  { head: 'WHAT', cell: (alert) => alert.title + noteOn(alert) },
]

export async function alerts(words: string[], options: AlertsOptions): Promise<number> {
  const remote = new Remote(options)
  const { source, state, severity, limit } = options
  const [blind, page] = await Promise.all([
    remote.warnOfBlindness(source),
    remote.list('GET /alerts', { source, state, severity, q: words.join(' ') }, limit),
  ])
  if (options.json) printJson(page)
  else printPage(COLUMNS, page, 'No alert matches.')
  const firing = page.items.some((alert) => alert.state === 'firing' && !alert.muted)
  return options.exitCode && (firing || blind) ? EXIT.found : EXIT.done
}
