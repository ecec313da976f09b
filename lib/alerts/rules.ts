import { durationSeconds } from '../config/duration.ts'
import { globMatches } from '../config/glob.ts'
import { type FlowPattern, patternMatches } from '../config/pattern.ts'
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

/** Of two equally specific rules the shorter SLA wins, as the safer one, and then the first by name. */
function byPrecedence(a: Rule, b: Rule): number {
  const ofA = specificity(a)
  const difference = specificity(b)
    .map((score, index) => score - (ofA[index] ?? 0))
    .find((each) => each !== 0)
  return difference ?? (durationSeconds(a.sla) - durationSeconds(b.sla) || (a.name < b.name ? -1 : 1))
}

export function coveringRule<Each extends Rule>(rules: readonly Each[], names: FlowPattern): Each | null {
  let best: Each | null = null
  for (const rule of rules) {
    if (patternMatches(rule.match, names) && (!best || byPrecedence(rule, best) < 0)) best = rule
  }
  return best
}

export interface RuleTie {
  winner: string
  loser: string
  reason: string
}

/** The pairs of equally specific rules that one flow could match. */
export function ruleTies(rules: readonly Rule[]): RuleTie[] {
  const ties: RuleTie[] = []
  for (const peers of Map.groupBy(rules, (rule) => specificity(rule).join()).values()) {
    peers.sort(byPrecedence)
    for (const [index, winner] of peers.entries()) {
      for (const loser of peers.slice(index + 1)) {
        if (!patternsOverlap(winner.match, loser.match)) continue
        const why =
          durationSeconds(winner.sla) < durationSeconds(loser.sla) ? 'has the shorter SLA' : 'is first by name'
        const reason = `The rules "${winner.name}" and "${loser.name}" are equally specific. A flow that matches both gets "${winner.name}", which ${why}.`
        ties.push({ winner: winner.name, loser: loser.name, reason })
      }
    }
  }
  return ties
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
    ...(rule.downstreamLimit && { downstreamLimit: rule.downstreamLimit }),
  }
}

/** What `stepFlowAlerts` needs of a rule. */
export function expectationsOf(rule: Rule | null): { silentAfterSeconds?: number } {
  return rule?.silentAfter ? { silentAfterSeconds: durationSeconds(rule.silentAfter) } : {}
}
