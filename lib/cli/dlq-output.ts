import { formatCount } from '../lag/words.ts'
import type { CauseView, ContentView, MessageDetailView, MessageView } from '../services/dlqs/view.ts'
import type { Page } from '../services/page.ts'
import { type Column, print, printFacts, printPage, printText, shortened } from './terminal.ts'

function failure(exception: string | null, error: string | null): string {
  return [exception?.split('.').at(-1), error].filter(Boolean).join(': ')
}

export function textOf({ format, text, truncated }: ContentView): string {
  return format === 'null' || format === 'empty' ? `(${format})` : `${text}${truncated ? '…' : ''}`
}

const CAUSES: Column<CauseView>[] = [
  { head: 'CAUSE', cell: (cause) => cause.id },
  { head: 'OPEN', cell: (cause) => formatCount(cause.count), numeric: true },
  { head: 'LOOKS', cell: (cause) => cause.hint.kind },
  { head: 'FAILURE', cell: (cause) => shortened(failure(cause.exception, cause.message), 100) },
]

const MESSAGES: Column<MessageView>[] = [
  { head: 'ID', cell: (message) => message.id },
  { head: 'FAILED', cell: (message) => message.failedAt?.replace(/\.\d+/, '') ?? 'unknown' },
  { head: 'ORIGIN', cell: (message) => shortened(message.origin ?? 'unknown', 30) },
  { head: 'KEY', cell: (message) => shortened(textOf(message.key), 20) },
  { head: 'FAILURE', cell: (message) => shortened(failure(message.exception, message.error), 40) },
  { head: 'BODY', cell: (message) => shortened(textOf(message.body), 50) },
]

export function printCauses(causes: Page<CauseView>): void {
  if (causes.total === 0) return
  printPage(CAUSES, causes, '')
  print('')
}

export function printMessages(messages: Page<MessageView>): void {
  printPage(MESSAGES, messages, 'No open dead letter matches.')
}

export function printMessage(message: MessageDetailView): void {
  const { partition, offset, body, stack } = message
  printFacts({
    Id: message.id,
    State: message.state,
    Position: offset === null ? null : `partition ${partition}, offset ${offset}`,
    Failed: message.failedAt,
    Origin: message.origin,
    Cause: message.causeId,
    Exception: message.exception,
    Error: message.error,
    Attempts: message.attempts,
    'Re-driven': message.redrives || null,
    Key: textOf(message.key),
    Masked: message.masked ? 'secrets are hidden' : null,
  })
  for (const [title, all] of Object.entries({ Properties: message.properties, Headers: message.headers })) {
    if (all.length > 0) print('', title, ...all.map(({ name, value }) => `  ${name}: ${shortened(textOf(value), 200)}`))
  }
  print('', `Body (${[body.format, formatCount(body.bytes, 'byte'), body.note].filter(Boolean).join(', ')})`)
  printText(textOf(body))
  if (stack) printText(`\nStack\n${stack}`)
}
