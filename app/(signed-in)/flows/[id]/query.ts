import { createParser, type inferParserType, parseAsString } from 'nuqs/server'

export const RANGE_PRESETS = ['5m', '15m', '1h', '6h', '24h', '7d', '30d']

export const rangeQuery = {
  from: parseAsString.withDefault('now-15m'),
  to: parseAsString.withDefault('now'),
}

export type Range = inferParserType<typeof rangeQuery>

const MOST_WHAT_IF = 1e7

/** A number in range, or null: neither a half-typed field nor an edited link may put nonsense in a forecast. */
export function whatIfNumber(text: string): number | null {
  const value = Number(text)
  return value > 0 && value <= MOST_WHAT_IF ? value : null
}

const amount = createParser({ parse: whatIfNumber, serialize: String })

export const whatIfQuery = { consumers: amount, arrivals: amount, processingMs: amount }
