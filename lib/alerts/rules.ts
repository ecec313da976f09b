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
}

/** Of two equally specific rules the shorter SLA wins, as the safer one, and then the first by name. */
function byPrecedence(a: Ranked, b: Ranked): number {
  const at = a.scores.findIndex((score, index) => score !== b.scores[index])
  if (at >= 0) return (b.scores[at] ?? 0) - (a.scores[at] ?? 0)
  return a.slaSeconds - b.slaSeconds || (a.rule.name < b.rule.name ? -1 : Number(a.rule.name > b.rule.name))
}

function rank(rules: readonly Rule[]): Ranked[] {
  return rules
    .map((rule) => ({ rule, scores: specificity(rule), slaSeconds: durationSeconds(rule.sla) }))
    .sort(byPrecedence)
}

/** Rules by how one of their own names begins, for each key and length of beginning. An exact name is looked up whole. */
type Index = { key: (typeof OWN_NAMES)[number]; length: number; all: Ranked[]; byStart: Map<string, Ranked[]> }[]

// Accepted suggestions make a rule for each flow, and trying every one on every flow would take minutes.
const indexes = new WeakMap<readonly Rule[], Index>()

function indexOf(inOrder: Ranked[]): Index {
  const index = new Map<string, Index[number]>()
  for (const ranked of inOrder) {
    const { key, length, start } = OWN_NAMES.map((key) => {
      const glob = ranked.rule.match[key] ?? '*'
      const length = isExact(glob) ? Infinity : glob.search(WILDCARDS)
      return { key, length, start: glob.slice(0, length) }
    }).reduce((best, each) => (each.length > best.length ? each : best))
    const alike: Index[number] = index.get(`${key} ${length}`) ?? { key, length, all: [], byStart: new Map() }
    index.set(`${key} ${length}`, alike)
    alike.all.push(ranked)
    if (!alike.byStart.get(start)?.push(ranked)) alike.byStart.set(start, [ranked])
  }
  return [...index.values()]
}

/** Pass the same array for every flow: it is indexed at first use. */
export function coveringRule(rules: readonly Rule[], names: FlowPattern): Rule | null {
  const index = indexes.get(rules) ?? indexOf(rank(rules))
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
    const index = indexOf(peers)
    for (const winner of peers) {
      for (const loser of rivalsOf(winner.rule.match, index)) {
        if (byPrecedence(winner, loser) >= 0 || !patternsOverlap(winner.rule.match, loser.rule.match)) continue
        if (ties.push(tieOf(winner, loser)) === TIES_LIMIT) return ties
      }
    }
  }
  return ties
}

/** An exact name meets only the rules that begin as it does. */
function rivalsOf(match: FlowPattern, index: Index): Ranked[] {
  return index.flatMap(({ key, length, all, byStart }) => {
    const glob = match[key] ?? '*'
    return isExact(glob) ? (byStart.get(glob.slice(0, length)) ?? []) : all
  })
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
