import { type Bucket, refill, slaRoom, waitMs } from '../../dead-letters/pace.ts'
import { flowName } from '../../lag/name.ts'
import type { Reading } from '../../lag/reading.ts'
import { flowsReading } from '../../store/dead-letters/dlqs.ts'
import type { Job } from '../../store/dead-letters/jobs.ts'
import type { Site } from '../jobs/site.ts'

/** How fast a re-drive may go: its rate limit, and the room that its targets' flows have. */
export interface Pacer {
  /** How many may be sent now, or else how long to wait. `slowedBy` names the flow that is being spared. */
  grant(): Promise<{ count: number; waitMs: number; slowedBy: string | null }>
  charge(sent: number): void
  /** How many had been sent by then, since this pacer began. */
  sentBy(atMs: number): number
  targets(): Promise<{ name: string; reading: Reading }[]>
}

const MOST_AT_ONCE = 10_000
/** A re-drive never quite stops for a flow that is late for reasons of its own. */
const TRICKLE_PER_SECOND = 1
const REREAD_MS = 1000
// RabbitMQ's counts can be this old when they are read.
const QUEUE_LAG_MS = 6000
const REMEMBERED_MS = 15 * 60_000

export function createPacer(site: Site, { order }: Job): Pacer {
  const { ratePerSecond, protectSla } = order
  let limit: Bucket = { tokens: 1, atMs: Date.now() }
  let trickle: Bucket = { tokens: 1, atMs: Date.now() }
  let sent = 0
  const history = [{ atMs: 0, sent }]
  let seen = { atMs: -REREAD_MS, flows: [] as { name: string; reading: Reading }[] }

  const sentBy = (atMs: number): number => (history.findLast((entry) => entry.atMs <= atMs) ?? history[0])?.sent ?? 0

  async function targets(): Promise<typeof seen.flows> {
    if (performance.now() - seen.atMs < REREAD_MS) return seen.flows
    const snapshot = await site.snapshots.of(site.source)
    const flows = snapshot
      ? order.targets.flatMap((target) =>
          flowsReading(snapshot.head, site.address, target).map((flow) => ({
            name: flowName(flow.address),
            reading: snapshot.detail(flow).reading,
          })),
        )
      : []
    seen = { atMs: performance.now(), flows }
    return flows
  }

  /** What a reading cannot have seen yet counts against its room. */
  async function tightest(): Promise<{ name: string | null; room: number }> {
    const lagMs = 'queue' in site.address ? QUEUE_LAG_MS : 0
    const rooms = (protectSla ? await targets() : []).map(({ name, reading }) => ({
      name,
      room: (slaRoom(reading) ?? Number.POSITIVE_INFINITY) - (sent - sentBy(reading.atMs - lagMs)),
    }))
    return rooms.sort((a, b) => a.room - b.room)[0] ?? { name: null, room: MOST_AT_ONCE }
  }

  return {
    targets,
    sentBy,
    async grant() {
      const { name, room } = await tightest()
      const nowMs = Date.now()
      trickle = refill(trickle, TRICKLE_PER_SECOND, nowMs)
      if (ratePerSecond !== null) limit = refill(limit, ratePerSecond, nowMs)
      const slowed = room < 1
      const wait = Math.max(
        ratePerSecond === null ? 0 : waitMs(limit, ratePerSecond),
        slowed ? waitMs(trickle, TRICKLE_PER_SECOND) : 0,
      )
      const most = Math.min(MOST_AT_ONCE, Math.max(1, room), ratePerSecond === null ? MOST_AT_ONCE : limit.tokens)
      return { count: wait > 0 ? 0 : Math.floor(most), waitMs: wait, slowedBy: slowed ? name : null }
    },
    charge(count) {
      if (count === 0) return
      const nowMs = Date.now()
      sent += count
      limit.tokens -= count
      trickle = { tokens: 0, atMs: nowMs }
      history.push({ atMs: nowMs, sent })
      while ((history[1]?.atMs ?? nowMs) < nowMs - REMEMBERED_MS) history.shift()
    },
  }
}
