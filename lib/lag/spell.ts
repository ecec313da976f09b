import type { Pace } from './pace.ts'

/** A stretch of time in which a lane has had a backlog, and so the only time at which its capacity shows. */
export interface Spell {
  since: number
  /** Running totals of busy seconds and messages done, oldest first. Pauses are left out. */
  marks: { seconds: number; done: number }[]
  /** The capacity that the lane had shown before. */
  before: number
}

export interface Throughput {
  value: number
  low: number
  high: number
  /** The most that can be hoped for: a drop is not believed until it has outlasted a deploy. */
  hoped: number
}

const MOST_MARKS = 12
/** No consumer is steadier than this. */
const LEAST_ERROR = 0.02

export function createSpell(now: number, before: number): Spell {
  return { since: now, marks: [{ seconds: 0, done: 0 }], before }
}

/** Adds a whole commit interval in which the consumer never ran out of work. */
export function addBusyInterval(spell: Spell, done: number, seconds: number, pace: Pace): void {
  const { marks } = spell
  const last = marks.at(-1) ?? { seconds: 0, done: 0 }
  const span = Math.max(pace.scale / 2, 1.5 * pace.window, 4 * seconds)
  if (last.seconds - (marks.at(-2)?.seconds ?? -Infinity) < span / MOST_MARKS) marks.pop()
  marks.push({ seconds: last.seconds + seconds, done: last.done + done })
  while (last.seconds + seconds - (marks[1]?.seconds ?? Infinity) >= span) marks.shift()
}

/**
 * The rate over the longest recent window that agrees with every shorter one: precise while capacity holds, and quick
 * to follow when it changes. Null before the first whole interval.
 */
export function measureThroughput(spell: Spell, pace: Pace): Throughput | null {
  const { marks } = spell
  const [first] = marks
  const last = marks.at(-1)
  if (!first || !last || first === last) return null
  let floor = 0
  let ceiling = Infinity
  let from = last
  let error = 0
  for (let index = marks.length - 2; index >= 0; index--) {
    const mark = marks[index] ?? first
    const seconds = last.seconds - mark.seconds
    const done = last.done - mark.done
    const spread = relativeError(done, seconds, pace)
    floor = Math.max(floor, done / seconds / (1 + spread))
    ceiling = Math.min(ceiling, (done / seconds) * (1 + spread))
    if (floor > ceiling) break
    from = mark
    error = spread
  }
  const seconds = last.seconds - from.seconds
  const value = (last.done - from.done) / seconds
  const high = value * (1 + error)
  const earlier = from === first ? spell.before : (from.done - first.done) / (from.seconds - first.seconds)
  // A spell shows a poll after it begins.
  const lasted = from === first ? Math.max(seconds, pace.now - spell.since + pace.poll) : seconds
  return { value, low: value / (1 + error), high, hoped: lasted > pace.patience ? high : Math.max(high, earlier) }
}

/** A commit is timed only to the poll that saw it, and a small count is mostly chance. */
export function relativeError(count: number, seconds: number, pace: Pace): number {
  const timing = (0.7 * (pace.poll + pace.stale / 2)) / seconds
  return Math.sqrt(timing * timing + 3 / (count + 1) + LEAST_ERROR * LEAST_ERROR)
}
