import type { FigureName, Status } from '../lag/reading.ts'
import { formatCount, formatRate, formatSeconds } from '../lag/words.ts'
import type { FlowView } from '../services/flows/view.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { type Column, EXIT, print, printJson, printPage, tell } from './terminal.ts'

export interface LagOptions extends RemoteOptions {
  source?: string
  status?: Status[]
  limit?: number
  exitCode?: boolean
}

const FINE: Status[] = ['draining', 'healthy', 'idle']
const MOST_EXPLAINED = 10

function figure(head: string, name: FigureName, format: (value: number) => string): Column<FlowView> {
  const cell = ({ figures }: FlowView): string => {
    const shown = figures[name]
    return shown.state === 'known' ? `${shown.high === null ? '>' : ''}${format(shown.value)}` : shown.state
  }
  return { head, cell, numeric: true }
}

const breachIn = figure('BREACH IN', 'breachInSeconds', (seconds) => (seconds === 0 ? 'now' : formatSeconds(seconds)))

const COLUMNS: Column<FlowView>[] = [
  { head: 'STATUS', cell: (flow) => flow.status },
  { head: 'SOURCE', cell: (flow) => flow.source },
  { head: 'FLOW', cell: (flow) => flow.name },
  figure('WAITING', 'waitingSeconds', formatSeconds),
  { head: 'SLA', cell: ({ slaSeconds }) => (slaSeconds === null ? '-' : formatSeconds(slaSeconds)), numeric: true },
  { ...breachIn, cell: (flow) => (flow.slaSeconds === null ? '-' : breachIn.cell(flow).replace('>', '')) },
  figure('BACKLOG', 'backlog', formatCount),
  figure('IN', 'arrivalsPerSecond', formatRate),
  figure('OUT', 'drainPerSecond', formatRate),
  { head: 'CONSUMERS', cell: ({ consumers }) => String(consumers ?? 'unknown'), numeric: true },
]

export async function lag(words: string[], options: LagOptions): Promise<number> {
  const remote = new Remote(options)
  const { source, status, limit } = options
  const [blind, page] = await Promise.all([
    remote.warnOfBlindness(source),
    remote.list('GET /flows', { source, status, q: words.join(' ') }, limit),
  ])
  const troubled = page.items.filter((flow) => !FINE.includes(flow.status))
  if (options.json) printJson(page)
  else {
    printPage(COLUMNS, page, 'No flow matches.')
    for (const { name, diagnosis } of troubled.slice(0, MOST_EXPLAINED))
      print('', `${name}: ${diagnosis.summary}`, ...(diagnosis.nextStep ? [`  ${diagnosis.nextStep}`] : []))
  }
  if (!options.exitCode) return EXIT.done
  // A misspelt name must not pass for good news.
  const nothingSeen = page.total === 0 && !status
  if (nothingSeen) tell('With no flow to judge, --exit-code cannot report that all is well.')
  return blind || nothingSeen || troubled.length > 0 ? EXIT.found : EXIT.done
}
