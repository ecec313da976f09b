/** A Kafka dead letter, as far as order goes. Those with no key have none to keep. */
export interface Keyed {
  partition: number
  key: string | null
  atMs: number
}

/**
 * The order to send in. A key is in several partitions of a DLQ that has been given more, or whose writers hash
 * differently, and then its older dead letters go first. Each partition keeps its own order, and is left as seldom
 * as can be. `letters` come by partition and then by offset.
 */
export function inKeyOrder<Letter extends Keyed>(letters: Letter[]): Letter[] {
  const before = predecessors(letters)
  const lanes = [...Map.groupBy(letters, ({ partition }) => partition).values()].map((lane) => lane.reverse())
  const sent = new Set<Letter>()
  const mayGo = (letter: Letter | undefined): boolean =>
    letter !== undefined && (!before.has(letter) || sent.has(before.get(letter) as Letter))
  while (sent.size < letters.length) {
    const count = sent.size
    for (const lane of lanes) while (mayGo(lane.at(-1))) sent.add(lane.pop() as Letter)
    // Timestamps that contradict the offsets can leave every partition waiting for another.
    if (sent.size === count) sent.add(lanes.find((lane) => lane.length > 0)?.pop() as Letter)
  }
  return [...sent]
}

/** For each dead letter, the one with its key that failed just before it, where that is in another partition. */
function predecessors<Letter extends Keyed>(letters: Letter[]): Map<Letter, Letter> {
  const before = new Map<Letter, Letter>()
  for (const [key, same] of Map.groupBy(letters, (letter) => letter.key)) {
    if (key === null) continue
    same.sort((a, b) => a.atMs - b.atMs)
    for (const [at, letter] of same.entries()) {
      const last = same[at - 1]
      if (last && last.partition !== letter.partition) before.set(letter, last)
    }
  }
  return before
}
