import { isPage, type Notice } from './notice.ts'
import { STORM } from './threads.ts'

interface Waiting {
  id: number
  notice: Notice
}

/** What one message to a kind of channel can hold. */
export interface BatchShape {
  capacity: number
  /** A pager's message is about one key. */
  byKey?: true
}

export interface Batch {
  sort: string
  items: Waiting[]
}

export interface Queue {
  /** Oldest first. */
  waiting: readonly Waiting[]
  /** In messages that have not got through yet. */
  unsent: readonly Notice[]
  /** The messages made within the storm window. */
  recent: readonly { sort: string; count: number; createdAtMs: number }[]
}

// In a storm, the next message gathers for this long.
const STORM_GAP_MS = 30_000

/** The next message for a channel, pages first. Nothing overtakes an earlier notice of its subject and severity. */
export function nextBatch({ waiting, unsent, recent }: Queue, shape: BatchShape, nowMs: number): Batch | null {
  const lanesOf = ({ story, key }: Notice): string[] => [
    `${story.subject.id} ${story.severity}`,
    ...(shape.byKey ? [key] : []),
  ]
  const sortOf = (notice: Notice): string =>
    shape.byKey ? `${notice.key} ${sortOfNotice(notice)}` : sortOfNotice(notice)
  const notices = waiting.map(({ notice }) => notice)

  for (const sort of new Set([...notices.filter(isPage), ...notices].map(sortOf))) {
    const blocked = new Set(unsent.flatMap(lanesOf))
    const items: Waiting[] = []
    for (const item of waiting) {
      const lanes = lanesOf(item.notice)
      if (sortOf(item.notice) === sort && !lanes.some((lane) => blocked.has(lane))) items.push(item)
      else for (const lane of lanes) blocked.add(lane)
      if (items.length === shape.capacity) return { sort, items }
    }
    const like = recent.filter((message) => message.sort === sort)
    const inStorm = like.reduce((sum, { count }) => sum + count, 0) >= STORM.size
    const gathering = inStorm && like.some(({ createdAtMs }) => Math.abs(nowMs - createdAtMs) < STORM_GAP_MS)
    if (items.length > 0 && !gathering) return { sort, items }
  }
  return null
}

function sortOfNotice({ event, story }: Notice): string {
  return event === 'resolved' || event === 'digest' || event === 'acknowledged' ? event : story.severity
}

const BACKOFF = { firstMs: 1000, atMostMs: 60_000, askedAtMostMs: 3_600_000 }

/** A page that is a day old helps nobody, and what is still firing has been repeated since. */
export const GIVE_UP_MS = 86_400_000

/** Doubles with each attempt. `random` is in [0, 1), and keeps retries from falling in step. */
export function retryDelayMs(attempts: number, askedMs: number | undefined, random: number): number {
  const ceilingMs = Math.min(BACKOFF.firstMs * 2 ** (attempts - 1), BACKOFF.atMostMs)
  return Math.max((ceilingMs * (1 + random)) / 2, Math.min(askedMs ?? 0, BACKOFF.askedAtMostMs))
}
