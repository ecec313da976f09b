import type { Pace } from './pace.ts'

/** A stretch of time in which a lane has had a backlog, and so the only time at which its capacity shows. */
export interface Spell {
  since: number
  /** Running totals of busy seconds and messages done, oldest first. Pauses are left out. */
  marks: Mark[]
  /** The capacity that the lane had shown before. */
  before: number
  /** When the newest interval ended, and how long it was. */
  measuredAt: number
  interval: number
  /** Where among the marks' seconds the last two intervals ended that were far longer than the one before. */
  lulls?: number[]
}

interface Mark {
  seconds: number
  done: number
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
  return { since: now, marks: [{ seconds: 0, done: 0 }], before, measuredAt: now, interval: 0 }
}

/** Adds a whole commit interval in which the consumer never ran out of work. */
export function addBusyInterval(spell: Spell, done: number, seconds: number, pace: Pace): void {
  const { marks } = spell
  const last = marks.at(-1) ?? { seconds: 0, done: 0 }
  if (spell.interval > 0 && seconds > Math.max(2.5 * spell.interval, 3.5 * pace.poll, 2 * pace.stale)) {
    spell.lulls = [...(spell.lulls ?? []).slice(-1), last.seconds + seconds]
  }
  spell.measuredAt = pace.now
  spell.interval = seconds
  const span = Math.max(pace.scale / 2, 1.5 * pace.window, 4 * seconds)
  if (last.seconds - (marks.at(-2)?.seconds ?? -Infinity) < span / MOST_MARKS) marks.pop()
  marks.push({ seconds: last.seconds + seconds, done: last.done + done })
  while (last.seconds + seconds - (marks[1]?.seconds ?? Infinity) >= span) marks.shift()
}

/** The rate since capacity last changed: precise while it holds, and quick to follow. Null before a whole interval. */
export function measureThroughput(spell: Spell, pace: Pace): Throughput | null {
  const { marks } = spell
  const [first] = marks
  const last = marks.at(-1)
  if (!first || !last || first === last) return null
  const from = isFitful(spell, first) ? first : (marks[steadySince(marks, last, pace)] ?? first)
  const seconds = last.seconds - from.seconds
  const value = (last.done - from.done) / seconds
  const factor = Math.exp(relativeError(last.done - from.done, seconds, pace))
  const high = value * factor
  const earlier = from === first ? spell.before : (from.done - first.done) / (from.seconds - first.seconds)
  // A spell shows a poll after it begins, and a pause spoils the whole of each commit interval that it touches.
  const shown = from === first ? Math.max(seconds, spell.measuredAt - spell.since + pace.poll) : seconds
  const lasted = shown - Math.max(spell.interval - pace.poll, 0)
  return { value, low: value / factor, high, hoped: lasted > pace.patience ? high : Math.max(high, earlier) }
}

/** A consumer that works in fits and starts, as one in a crash loop does, has not changed its pace with each. */
function isFitful({ lulls = [] }: Spell, first: Mark): boolean {
  return lulls.length === 2 && lulls.every((seconds) => seconds >= first.seconds)
}

/** Lengthens the window until its rate disagrees with that of a shorter one, then finds where the pace changed. */
function steadySince(marks: Mark[], last: Mark, pace: Pace): number {
  let floor = 0
  let ceiling = Infinity
  for (let index = marks.length - 2; index >= 0; index--) {
    const mark = marks[index] ?? last
    const seconds = last.seconds - mark.seconds
    const done = last.done - mark.done
    const factor = Math.exp(relativeError(done, seconds, pace))
    floor = Math.max(floor, done / seconds / factor)
    ceiling = Math.min(ceiling, (done / seconds) * factor)
    if (floor > ceiling) return bendAfter(marks, index, done / seconds)
  }
  return 0
}

/** The mark farthest from a straight line. The change may fall just after it, so the next is taken if it can be spared. */
function bendAfter(marks: Mark[], start: number, rate: number): number {
  const origin = marks[start] ?? { seconds: 0, done: 0 }
  let bend = start + 1
  let farthest = 0
  for (let index = start + 1; index < marks.length - 1; index++) {
    const { seconds, done } = marks[index] ?? origin
    const distance = Math.abs(done - origin.done - rate * (seconds - origin.seconds))
    if (distance < farthest) continue
    bend = index
    farthest = distance
  }
  return bend < marks.length - 3 ? bend + 1 : bend
}

/** A commit is timed only to the poll that saw it, and a small count is mostly chance. */
export function relativeError(count: number, seconds: number, pace: Pace): number {
  const timing = (0.7 * (pace.poll + pace.stale / 2)) / seconds
  return Math.sqrt(timing * timing + 4 / (count + 1) + LEAST_ERROR * LEAST_ERROR)
}
