/** What a stretch is repeated to. Work that grows with its square takes far longer than the cap. */
const PUMPED_BYTES = 200_000
const PUMPED_ITEMS = 10_000

/** In Latin-1: what parsers here look for, and the edges of lengths and varints. */
const TOKENS = [
  ...'\0 \x01 \x7f \x80 \xff \xff\xff\xff\xff \x7f\xff\xff\xff \xff\xff\xff\xff\x0f \xed\xa0\x80 \xf0\x9f\x92\xa5'.split(
    ' ',
  ),
  ...String.raw`" \" \ \u0000 \ud800 ' { } [ ] : , . * ? - _ / @ = < > ( ) 0 -1 1e999 9007199254740993 null __proto__`.split(
    ' ',
  ),
  ...'password token=a1b2c3 Bearer eyJ :// Error -retry -dlq 5m ${'.split(' '),
  ...[' ', '\n', '\r', '\tat ', '\nCaused by: ', '\n  File "'],
].map((token) => Buffer.from(token, 'latin1'))
const NUMBERS = [0, 1, 2, 999_999, 2 ** 31, 2 ** 53 - 1, -1, 0.5, 1e300]

/** Changes samples of any shape. The same seed makes the same changes. */
export function createMutator(seed: number) {
  let state = seed
  const below = (limit: number) => {
    state = (state + 0x9e3779b9) | 0
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad)
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 4) % Math.max(1, limit)
  }
  const pick = <Item>(items: readonly Item[]) => items[below(items.length)]!
  const noise = (length: number) => Buffer.from(Array.from({ length }, () => below(256)))

  function bytes(old: Buffer, pump: boolean): Buffer {
    const from = below(old.length + 1)
    const to = Math.min(old.length, from + 1 + below(pick([1, 4, 24])))
    const between = (middle: Buffer, rest = to) => Buffer.concat([old.subarray(0, from), middle, old.subarray(rest)])
    const token = pick(TOKENS)
    if (pump) {
      const stretch = old.subarray(from, to)
      const unit = Buffer.concat(pick([[stretch], [token], [stretch, token], [token, pick(TOKENS)]]))
      return between(Buffer.alloc(PUMPED_BYTES - (PUMPED_BYTES % unit.length || 0), unit.length ? unit : 'a'))
    }
    return pick([
      () => between(token, from),
      () => between(token, from + token.length),
      () => between(noise(to - from)),
      () => between(Buffer.alloc(0)),
      () => old.subarray(0, from),
      () => noise(below(100)),
    ])()
  }

  function list(old: unknown[], pump: boolean): unknown[] {
    const [at, item] = [below(old.length), pick(old)]
    const small = JSON.stringify(item, (_, value) => (typeof value === 'bigint' ? 0 : value))?.length < 500
    if (pump && small) return old.concat(Array.from({ length: PUMPED_ITEMS }, () => value(item, false)))
    return below(2) ? old.toSpliced(at, 1) : old.toSpliced(at, 0, item)
  }

  function value(old: unknown, pump: boolean): unknown {
    if (Buffer.isBuffer(old)) return bytes(old, pump)
    if (typeof old === 'string') return bytes(Buffer.from(old), pump).toString()
    if (typeof old === 'number') return pick([pick(NUMBERS), old + 1, old - 10_000, old * 2])
    if (typeof old !== 'object' || old === null || Object.keys(old).length === 0) return old
    if (Array.isArray(old) && below(5) === 0) return list(old, pump)
    const key = pick(Object.keys(old))
    return Object.assign(Array.isArray(old) ? [...old] : { ...old }, { [key]: value(old[key as keyof object], pump) })
  }

  /** One of the samples with a few changes. One time in ten, a part of it is then repeated at great length. */
  return <Sample>(samples: Sample[]): Sample => {
    let sample: unknown = pick(samples)
    for (let changes = pick([1, 1, 2, 6]); changes > 0; changes--) sample = value(sample, false)
    return (below(10) === 0 ? value(sample, true) : sample) as Sample
  }
}
