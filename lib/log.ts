import { format, stripVTControlCharacters } from 'node:util'
import { type DestinationStream, type Logger, pino } from 'pino'
import { UserError } from './errors.ts'

export type Log = Logger

export function createLog(role: string): Log {
  const level = process.env.LAGWISE_LOG_LEVEL?.toLowerCase() || 'info'
  if (level !== 'silent' && !(level in pino.levels.values))
    throw new UserError('invalid', 'LAGWISE_LOG_LEVEL must be debug, info, warn or error.')
  return pino(
    {
      level,
      base: { role },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // Client libraries hang their options, passwords included, on errors.
      serializers: { err: (error: Error) => ({ message: error.message, stack: error.stack }) },
    },
    standardOutput(),
  )
}

const MOST_UNWRITTEN_BYTES = 1024 * 1024

/** Written at once, and not through the main thread, so that a crash keeps its last lines. */
function standardOutput(): DestinationStream {
  const output = pino.destination({ dest: 1, sync: true, maxLength: MOST_UNWRITTEN_BYTES })
  // A log on a full disk must not stop the watching. Its lines wait, and past the limit are dropped.
  output.on('error', () => {})
  // A dropped line tries no write, so the log would otherwise never go on.
  return output.on('drop', () => output.write(''))
}

/** Next and other libraries write to the console. This keeps every line of the server's output JSON. */
export function captureConsole(log: Log): void {
  const levels = { log: 'debug', info: 'debug', warn: 'warn', error: 'error' } as const
  for (const [method, level] of Object.entries(levels)) {
    console[method as keyof typeof levels] = (...parts: unknown[]) =>
      log[level](stripVTControlCharacters(format(...parts)))
  }
}
