const FORMAT = 1

/** The JSON kept in alerting's `body` columns. */
export function toBody(value: object): string {
  return JSON.stringify([FORMAT, value])
}

export function fromBody<Value>(body: string): Value {
  const [format, value] = JSON.parse(body)
  if (format !== FORMAT) throw new Error(`A stored alert record has format ${format}. It needs a newer Lagwise.`)
  return value
}
