// Pure: what the soak saw, to what is wrong with it. Times are on the soak's own steady clock.

export type SourceName = 'events' | 'tasks'

/** Two polls of 5 s, Lagwise's 15 s of grace, a page's 10 s timeout, and a refresh on a busy machine. */
export const NOTICE_WITHIN_MS = 40_000

export interface Span {
  fromMs: number
  toMs: number
}

/** Something that a page or a reply presented as current. */
export interface Claim extends Span {
  source: SourceName
  by: string
  /** How old its figure really was, where the soak can tell. */
  ageMs?: number
  /** It called a late flow fine. */
  calm?: boolean
  /** How much longer it said a message had waited than it really had. */
  overstatedMs?: number
}

export interface Blindness extends Span {
  source: SourceName
}

export function untruths(claims: Claim[], blindness: Blindness[]): string[] {
  const found = claims.flatMap(({ source, by, fromMs, toMs, ageMs = 0, overstatedMs = 0, calm }) => {
    if (calm) return `${by} called a late flow of ${source} fine`
    if (overstatedMs > NOTICE_WITHIN_MS) return `${by} gave a flow of ${source} a wait that it never had`
    if (ageMs > NOTICE_WITHIN_MS) return `${by} gave an old figure of ${source} as current`
    const blind = blindness.some(
      (span) => span.source === source && fromMs > span.fromMs + NOTICE_WITHIN_MS && toMs < span.toMs,
    )
    return blind ? `${by} showed ${source} as seen while Lagwise was blind to it` : []
  })
  return [...new Set(found)]
}

export interface Page {
  atMs: number
  /** A source, or source/flow. */
  subject: string
  status: 'firing' | 'resolved'
}

/** A time for which a subject was really in trouble. `toMs` is infinite while it still is. */
export interface Trouble extends Span {
  subject: string
}

/** Each trouble pages once while it lasts and resolves once after. A database that is lost takes its memory with it. */
export function pagingFaults(pages: Page[], troubles: Trouble[], forgottenAtMs: number[]): string[] {
  const found: string[] = []
  for (const [subject, own] of Map.groupBy(pages, (page) => page.subject)) {
    own.forEach((page, index) => {
      const last = own[index - 1]
      if (forgottenAtMs.some((atMs) => atMs > (last?.atMs ?? 0) && atMs < page.atMs)) return
      if (page.status === (last?.status ?? 'resolved'))
        found.push(`${subject} ${page.status === 'firing' ? 'paged twice' : 'resolved with no page open'}`)
    })
  }
  for (const { subject, fromMs, toMs } of troubles) {
    const since = pages.filter((page) => page.subject === subject && page.atMs >= fromMs)
    const resolved = since.find(({ status }) => status === 'resolved')
    if (!since.some(({ status }) => status === 'firing')) found.push(`${subject} never paged`)
    if (resolved && resolved.atMs < toMs) found.push(`${subject} was resolved while still in trouble`)
    if (!resolved && Number.isFinite(toMs)) found.push(`${subject} never resolved`)
  }
  return found
}

export interface Ledger {
  /** Dead letters that the broker confirmed. */
  confirmed: string[]
  arrived: string[]
  /** Where each is to arrive exactly once: every record of the DLQ. */
  copies: string[] | null
  /** Those that may have been re-driven before the database was lost, and so again after. */
  forgotten: Set<string>
}

export function audit({ confirmed, arrived, copies, forgotten }: Ledger): {
  lost: number
  twice: number
  faults: string[]
} {
  const arrivals = Map.groupBy(arrived, String)
  const due = copies && Map.groupBy(copies, String)
  const lost = [...new Set([...confirmed, ...(copies ?? [])])].filter((id) => !arrivals.has(id))
  const unwritten = due ? confirmed.filter((id) => !due.has(id)) : []
  const twice = [...arrivals].filter(([id, all]) => all.length > (due?.get(id)?.length ?? 1)).map(([id]) => id)
  const unexcused = copies ? twice.filter((id) => !forgotten.has(id)) : []
  const faults = [
    confirmed.length === 0 && 'no dead letter was made',
    unwritten.length > 0 && `${unwritten.length} confirmed dead letters are not in the DLQ, such as ${unwritten[0]}`,
    lost.length > 0 && `${lost.length} dead letters never arrived, such as ${lost[0]}`,
    unexcused.length > 0 && `${unexcused.length} dead letters arrived twice, such as ${unexcused[0]}`,
  ].filter((fault) => fault !== false)
  return { lost: lost.length, twice: twice.length, faults }
}

export interface Usage {
  atMs: number
  pid: number
  memoryMb: number
  sockets: number
  files: number
  diskMb: number
  /** No fault and no job was under way. */
  resting: boolean
}

/** The most that each may grow in ten minutes. The disk's is for history and job records, which are kept by design. */
const GROWTH = { memoryMb: 15, sockets: 4, files: 2, diskMb: 5 }
const WARM_UP_MS = 5 * 60_000
const LEAST_JUDGED_MS = 10 * 60_000

export interface Trend {
  what: keyof typeof GROWTH
  early: number
  late: number
  perTenMinutes: number
  flat: boolean
}

/**
 * Medians of the first and last third of the longest-lived process, once warm. Null if none lived long enough.
 * Sockets are judged at rest, since a job opens a dozen and a dead broker closes as many.
 */
export function trends(usage: Usage[]): Trend[] | null {
  const [life = []] = [...Map.groupBy(usage, ({ pid }) => pid).values()].sort((a, b) => b.length - a.length)
  const warm = life.filter(({ atMs }) => atMs >= (life[0]?.atMs ?? 0) + WARM_UP_MS)
  const atRest = life.filter(({ resting }) => resting)
  if (Math.min(spanMs(warm), spanMs(atRest)) < LEAST_JUDGED_MS) return null
  return (Object.keys(GROWTH) as Trend['what'][]).map((what) => trendOf(what === 'sockets' ? atRest : warm, what))
}

function trendOf(samples: Usage[], what: Trend['what']): Trend {
  const third = Math.ceil(samples.length / 3)
  const [first, last] = [samples.slice(0, third), samples.slice(-third)]
  const [early, late] = [median(first, what), median(last, what)]
  const perTenMinutes = ((late - early) * 600_000) / (median(last, 'atMs') - median(first, 'atMs'))
  return { what, early, late, perTenMinutes, flat: perTenMinutes <= GROWTH[what] }
}

function spanMs(samples: Usage[]): number {
  return (samples.at(-1)?.atMs ?? 0) - (samples[0]?.atMs ?? 0)
}

function median(samples: Usage[], what: Trend['what'] | 'atMs'): number {
  return samples.map((sample) => sample[what]).sort((a, b) => a - b)[samples.length >> 1] ?? Number.NaN
}
