/** Seeded, so that a run can be repeated exactly. */
export interface Random {
  /** In [0, 1). */
  next(): number
  between(low: number, high: number): number
  /** Each order of magnitude is as likely as the next. */
  logBetween(low: number, high: number): number
  pick<Item>(items: readonly Item[]): Item
  chance(probability: number): boolean
  normal(): number
  poisson(mean: number): number
}

export function createRandom(seed: number): Random {
  let state = seed >>> 0

  // A Weyl sequence through the 32-bit MurmurHash3 finaliser.
  function next(): number {
    state = (state + 0x9e3779b9) >>> 0
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b)
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32
  }

  const between = (low: number, high: number): number => low + (high - low) * next()
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next())

  function poisson(mean: number): number {
    if (mean > 12) return Math.max(0, Math.round(mean + Math.sqrt(mean) * normal()))
    const limit = Math.exp(-mean)
    let count = 0
    for (let product = next(); product > limit; product *= next()) count++
    return count
  }

  return {
    next,
    between,
    normal,
    poisson,
    logBetween: (low: number, high: number): number => low * (high / low) ** next(),
    pick: <Item>(items: readonly Item[]): Item => items[Math.floor(next() * items.length)] as Item,
    chance: (probability: number): boolean => next() < probability,
  }
}
