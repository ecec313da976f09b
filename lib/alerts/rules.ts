import { durationSeconds } from '../config/duration.ts'
import { globMatches, patternMatches } from '../config/glob.ts'
import type { FlowPattern } from '../config/pattern.ts'
import type { Rule } from '../config/rule.ts'
import type { FlowPolicy } from '../lag/reading.ts'

const OWN_NAMES = ['group', 'topic', 'queue'] as const
const PLACES = ['source', 'vhost'] as const
const WILDCARDS = /[*?]/g

/**
 * Compared in order, the highest winning: a live rule over a shadow one, so that trying a rule switches no page off;
 * then exact names, and then literal characters, among group, topic and queue; then the same among source and vhost.
 */
function specificity({ match, shadow }: Rule): number[] {
  const scores = [OWN_NAMES, PLACES].flatMap((keys) => {
    const globs = keys.flatMap((key) => match[key] ?? [])
    return [globs.filter(isExact).length, globs.join('').replace(WILDCARDS, '').length]
  })
  return [shadow ? 0 : 1, ...scores]
}

function isExact(glob: string): boolean {
  return glob.search(WILDCARDS) < 0
}

interface Ranked {
  rule: Rule
  scores: number[]
  slaSeconds: number
  /** One of its own names that is exact, and that name's key. Both are empty if it has none. */
  key: string
  anchor: string
}

/** Of two equally specific rules the shorter SLA wins, as the safer one, and then the first by name. */
function byPrecedence(a: Ranked, b: Ranked): number {
  const at = a.scores.findIndex((score, index) => score !== b.scores[index])
  if (at >= 0) return (b.scores[at] ?? 0) - (a.scores[at] ?? 0)
  return a.slaSeconds - b.slaSeconds || (a.rule.name < b.rule.name ? -1 : Number(a.rule.name > b.rule.name))
}

function rank(rules: readonly Rule[]): Ranked[] {
  const ranked = rules.map((rule) => {
    const key = OWN_NAMES.find((each) => isExact(rule.match[each] ?? '*'))
    const anchor = key ? `${key} ${rule.match[key]}` : ''
    return { rule, scores: specificity(rule), slaSeconds: durationSeconds(rule.sla), key: key ?? '', anchor }
  })
  return ranked.sort(byPrecedence)
}

/** Rules by how one of their own names begins, for each key and length of beginning. An exact name is looked up whole. */
type Index = { key: (typeof OWN_NAMES)[number]; length: number; byStart: Map<string, Ranked[]> }[]

// Accepted suggestions make a rule for each flow, and trying every one on every flow would take minutes.
const indexes = new WeakMap<readonly Rule[], Index>()

function indexOf(rules: readonly Rule[]): Index {
  const filed = rank(rules).map((ranked) => {
    const starts = OWN_NAMES.map((key) => {
      const glob = ranked.rule.match[key] ?? '*'
      const length = isExact(glob) ? Infinity : glob.search(WILDCARDS)
      return { ranked, key, length, start: glob.slice(0, length) }
    })
    return starts.reduce((best, each) => (each.length > best.length ? each : best))
  })
  return [...Map.groupBy(filed, ({ key, length }) => `${key} ${length}`).values()].map((alike) => {
    const byStart = [...Map.groupBy(alike, ({ start }) => start)]
    const { key, length } = alike[0] as (typeof filed)[number]
    return { key, length, byStart: new Map(byStart.map(([start, its]) => [start, its.map(({ ranked }) => ranked)])) }
  })
}

/** Pass the same array for every flow: it is indexed at first use. */
export function coveringRule(rules: readonly Rule[], names: FlowPattern): Rule | null {
  const index = indexes.get(rules) ?? indexOf(rules)
  indexes.set(rules, index)
  let best: Ranked | undefined
  for (const { key, length, byStart } of index) {
    const found = byStart.get(names[key]?.slice(0, length) ?? '')?.find(({ rule }) => patternMatches(rule.match, names))
    if (found && (!best || byPrecedence(found, best) < 0)) best = found
  }
  return best?.rule ?? null
}

export interface RuleTie {
  winner: string
  loser: string
  reason: string
}

// Ties come in pairs, so they can far outnumber the rules.
const TIES_LIMIT = 1000

/** The pairs of equally specific rules that one flow could match. */
export function ruleTies(rules: readonly Rule[]): RuleTie[] {
  const ties: RuleTie[] = []
  for (const peers of Map.groupBy(rank(rules), ({ scores }) => scores.join()).values()) {
    const byAnchor = Map.groupBy(peers, ({ anchor }) => anchor)
    const byKey = [...Map.groupBy(peers, ({ key }) => key)]
    for (const winner of peers) {
      // Rules that name different things under one key never meet.
      const rivals = byKey.flatMap(([key, others]) =>
        key === winner.key ? (byAnchor.get(winner.anchor) ?? []) : others,
      )
      for (const loser of rivals) {
        if (byPrecedence(winner, loser) >= 0 || !patternsOverlap(winner.rule.match, loser.rule.match)) continue
        if (ties.push(tieOf(winner, loser)) === TIES_LIMIT) return ties
      }
    }
  }
  return ties
}

function tieOf(first: Ranked, second: Ranked): RuleTie {
  const [winner, loser] = [first.rule.name, second.rule.name]
  const why = first.slaSeconds < second.slaSeconds ? 'has the shorter SLA' : 'is first by name'
  const reason = `The rules "${winner}" and "${loser}" are equally specific. A flow that matches both gets "${winner}", which ${why}.`
  return { winner, loser, reason }
}

function patternsOverlap(a: FlowPattern, b: FlowPattern): boolean {
  const needsLog = a.group ?? a.topic ?? b.group ?? b.topic
  const needsQueue = a.queue ?? a.vhost ?? b.queue ?? b.vhost
  if (needsLog && needsQueue) return false
  return [...OWN_NAMES, ...PLACES].every((key) => globsOverlap(a[key] ?? '*', b[key] ?? '*'))
}

/** Whether some text matches both. */
function globsOverlap(a: string, b: string): boolean {
  if (isExact(a)) return globMatches(b, a)
  if (isExact(b)) return globMatches(a, b)
  // Pairs of positions that some text reaches. A set is walked as it grows.
  const width = b.length + 1
  const reached = new Set([0])
  for (const at of reached) {
    const [x, y] = [a[Math.floor(at / width)], b[at % width]]
    if (x === undefined && y === undefined) return true
    if (x === '*' || y === '*') {
      if (x !== undefined) reached.add(at + width)
      if (y !== undefined) reached.add(at + 1)
    } else if (x !== undefined && y !== undefined && (x === y || x === '?' || y === '?')) {
      reached.add(at + width + 1)
    }
  }
  return false
}

export function policyOf(rule: Rule | null): FlowPolicy {
  if (!rule) return { slaSeconds: null }
  return {
    slaSeconds: durationSeconds(rule.sla),
    ...(rule.processingTime && { processingMs: durationSeconds(rule.processingTime) * 1000 }),
    ...(rule.commitsLastOffset && { commitsLastOffset: true }),
    ...(rule.downstreamLimit && { downstreamLimit: rule.downstreamLimit }),
    ...(rule.utilisation && { utilisation: rule.utilisation }),
  }
}

/** What `stepFlowAlerts` needs of a rule. */
export function expectationsOf(rule: Rule | null): { silentAfterSeconds?: number } {
  return rule?.silentAfter ? { silentAfterSeconds: durationSeconds(rule.silentAfter) } : {}
}
