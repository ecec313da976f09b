import { type Run, secondOf } from './simulate.ts'

export interface Span {
  from: number
  to: number
}

/** What became of one pager's pages on one run. */
export interface Outcome {
  /** `leadSeconds` is null for a breach that was not paged. */
  breaches: (Span & { leadSeconds: number | null; leadSlas: number | null })[]
  falsePages: Span[]
  /** For each true page, how long it outlasted its last breach. */
  lingerSeconds: number[]
}

export interface Score {
  breaches: number
  paged: number
  pagedAhead: number
  medianLeadSlas: number
  falsePages: number
  resolvedInTime: number
}

/** Pages, or breaches, closer than this count as one. It is also how long after a page its breach may start. */
const SAME_INCIDENT_SECONDS = 300
const GRACE_SECONDS = 30
const AHEAD_SECONDS = 30

export function breachesOf({ ages, setup }: Run): Span[] {
  const spans: Span[] = []
  ages.forEach((age, second) => {
    if (age > setup.slaSeconds) extend(spans, second, second + 1)
  })
  return spans
}

function extend(spans: Span[], from: number, to: number): void {
  const last = spans.at(-1)
  if (last && from - last.to < SAME_INCIDENT_SECONDS) last.to = to
  else spans.push({ from, to })
}

export function judge(run: Run, breaches: Span[], paging: boolean[]): Outcome {
  const pages: Span[] = []
  run.samples.forEach((sample, index) => {
    const next = run.samples[index + 1]
    if (paging[index]) extend(pages, secondOf(sample), next ? secondOf(next) : run.ages.length)
  })
  const belong = (page: Span, breach: Span): boolean =>
    page.from <= Math.max(breach.to, breach.from + GRACE_SECONDS) && breach.from <= page.to + SAME_INCIDENT_SECONDS
  return {
    breaches: breaches.map((breach) => {
      const page = pages.find((found) => belong(found, breach) && found.from <= breach.from + GRACE_SECONDS)
      const leadSeconds = page ? breach.from - page.from : null
      return { ...breach, leadSeconds, leadSlas: leadSeconds === null ? null : leadSeconds / run.setup.slaSeconds }
    }),
    falsePages: pages.filter((page) => !breaches.some((breach) => belong(page, breach))),
    lingerSeconds: pages.flatMap((page) => {
      const last = breaches.findLast((breach) => belong(page, breach))
      return last ? [page.to - last.to] : []
    }),
  }
}

export function score(outcomes: Outcome[]): Score {
  const breaches = outcomes.flatMap((outcome) => outcome.breaches)
  const lingers = outcomes.flatMap((outcome) => outcome.lingerSeconds)
  // A breach that was not paged counts as the latest of all.
  const leads = breaches.map(({ leadSlas }) => leadSlas ?? -Infinity).sort((a, b) => a - b)
  return {
    breaches: breaches.length,
    paged: shareOf(breaches, ({ leadSeconds }) => leadSeconds !== null),
    pagedAhead: shareOf(breaches, ({ leadSeconds }) => (leadSeconds ?? 0) >= AHEAD_SECONDS),
    medianLeadSlas: leads[leads.length >> 1] ?? Number.NaN,
    falsePages: outcomes.reduce((sum, outcome) => sum + outcome.falsePages.length, 0),
    resolvedInTime: shareOf(lingers, (seconds) => seconds <= SAME_INCIDENT_SECONDS),
  }
}

function shareOf<Item>(items: Item[], counts: (item: Item) => boolean): number {
  return items.filter(counts).length / items.length
}
