const FORMAT = 1

/** The JSON kept in columns such as an alert's `body` and a user's `grants`. */
export function toBody(value: object): string {
  return JSON.stringify([FORMAT, value])
}

export function fromBody<Value>(body: string): Value {
  const [format, value] = JSON.parse(body)
  if (format !== FORMAT) throw new Error(`A stored record has format ${format}. It needs a newer Lagwise.`)
  return value
}
