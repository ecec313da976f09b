/** A number that Lagwise shows or acts on. Unknown is never zero, so it is a case of its own. */
export type Figure = Known | Never | Unknown

export interface Known {
  state: 'known'
  value: number
  method: Method
  /** The true value lies between these. A `high` of null reads "at least". */
  low: number
  high: number | null
}

export interface Never {
  state: 'never'
  reason: string
}

export interface Unknown {
  state: 'unknown'
  reason: string
}

/** How a figure was obtained, with the words shown for it. */
export const METHODS = {
  counted: 'Counted by the broker',
  'offset-history': 'From the end offsets that Lagwise saw at each poll',
  'broker-timestamps': 'From record timestamps on the broker',
  'queue-counters': "Inferred from the queue's depth and counters",
  measured: 'Measured over recent polls',
  declared: 'Declared by a rule',
  forecast: 'Forecast from present arrivals and capacity',
} as const

export type Method = keyof typeof METHODS

export function known(value: number, method: Method, low: number = value, high: number | null = value): Known {
  return { state: 'known', value: trim(value), method, low: trim(low), high: high === null ? null : trim(high) }
}

/** Every reading is stored and sent as JSON, where the digits past these are only weight. */
function trim(value: number): number {
  const scale = value < 1 ? 1e6 : 1e3
  return Number.isInteger(value) ? value : Math.round(value * scale) / scale
}

export function never(reason: string): Never {
  return { state: 'never', reason }
}

export function unknown(reason: string): Unknown {
  return { state: 'unknown', reason }
}

export function valueOrNull(figure: Figure): number | null {
  return figure.state === 'known' ? figure.value : null
}
