import { formatCount } from '../lag/words.ts'
import type { Facts } from './facts.ts'
import { type Guarantee, type Order, refusalOf, targetOf } from './job.ts'
import { addedHeaders } from './plan.ts'
import { nameOf } from './policy.ts'

export interface Warning {
  code: string
  message: string
}

/** What a job will do, as shown before it starts. */
export interface Preview {
  selection: string
  targets: { name: string; count: number; exists: boolean; consumers: number | null; otherGroups: string[] }[]
  withoutTarget: number
  headersRemoved: { name: string; count: number }[]
  headersAdded: string[]
  guarantee: Guarantee
  warnings: Warning[]
  blocker: string | null
  suggested: { canary: number; ratePerSecond: number | null }
}

/** What a selection holds, added up as it is frozen. */
export interface Tally {
  total: number
  /** For each target, how many of its dead letters each group failed. */
  targets: Map<string, { count: number; failedBy: Map<string, number>; lastPartition: number }>
  withoutTarget: number
  removed: Map<string, number>
  /** What the frameworks' conventions have to say, and of how many. */
  notes: Map<string, number>
  refusals: Map<string, number>
  redrivenBefore: number
}

export function emptyTally(): Tally {
  return {
    total: 0,
    targets: new Map(),
    withoutTarget: 0,
    removed: new Map(),
    notes: new Map(),
    refusals: new Map(),
    redrivenBefore: 0,
  }
}

function add(counts: Map<string, number>, name: string, count: number): void {
  counts.set(name, (counts.get(name) ?? 0) + count)
}

/** Counts in `count` dead letters that share these facts. */
export function tallyFacts(tally: Tally, facts: Facts, count: number, order: Order): void {
  tally.total += count
  const target = targetOf(facts.origin, order)
  const refusal = refusalOf(facts, order)
  if (refusal) add(tally.refusals, refusal, count)
  else if (!target) tally.withoutTarget += count
  if (refusal || !target) return
  const sum = tally.targets.get(nameOf(target)) ?? { count: 0, failedBy: new Map(), lastPartition: 0 }
  tally.targets.set(nameOf(target), sum)
  sum.count += count
  if ('topic' in target) sum.lastPartition = Math.max(sum.lastPartition, target.partition ?? 0)
  if (facts.origin && 'group' in facts.origin && facts.origin.group) add(sum.failedBy, facts.origin.group, count)
  for (const name of facts.stale) add(tally.removed, name, count)
  for (const note of facts.notes) add(tally.notes, note, count)
  if (facts.redrives > 0) tally.redrivenBefore += count
}

/** A target as the broker and the last poll see it. */
export interface SeenTarget {
  exists: boolean
  partitions: number | null
  compacted: boolean
  consumers: number | null
  room: number | null
  groups: string[]
}

export interface Circumstances {
  selection: string
  guarantee: Guarantee
  seen: Map<string, SeenTarget>
  /** The topics or queues whose flows are known to feed the DLQ. */
  feeders: string[]
  warnings: Warning[]
  suggested: Preview['suggested']
}

export function counted(count: number): string {
  return formatCount(count, 'dead letter')
}

export function previewRedrive(tally: Tally, order: Order, given: Circumstances): Preview {
  const { selection, guarantee, seen, feeders, suggested } = given
  const added = addedHeaders(!('topic' in order.address))
  const warnings = [...given.warnings]
  const targets = [...tally.targets].map(([name, { count, failedBy, lastPartition }]) => {
    const target = seen.get(name) as SeenTarget
    // A sole group on a topic is the one that failed, whether or not the dead letters name it.
    const sole = failedBy.size === 0 && target.groups.length === 1
    const otherGroups = sole ? [] : target.groups.filter((group) => failedBy.get(group) !== count)
    warnings.push(...targetWarnings(name, count, target, otherGroups))
    if (lacksPartition(tally, name, target)) {
      const fate = order.byKey
        ? 'All are placed by their keys instead.'
        : 'To place them by their keys, name it as the target.'
      const message = `${name} no longer has partition ${lastPartition}, where some of these were. ${fate}`
      warnings.push({ code: 'no-partition', message })
    }
    return { name, count, exists: target.exists, consumers: target.consumers, otherGroups }
  })
  const hint = feeders.length > 0 ? ` This DLQ is fed from ${feeders.slice(0, 5).join(', ')}.` : ''
  const unknown = `Nothing says where ${counted(tally.withoutTarget)} came from. Choose a target and preview again.${hint}`
  const unsendable = [
    ...(tally.withoutTarget > 0 ? [{ code: 'unknown-origin', message: unknown }] : []),
    ...[...tally.refusals].map(([why, count]) => ({
      code: 'refused',
      message: `${counted(count)} cannot be sent. ${why}`,
    })),
  ]
  if (tally.redrivenBefore > 0) {
    warnings.push({
      code: 'redriven-before',
      message: `${counted(tally.redrivenBefore)} came back from an earlier re-drive.`,
    })
  }
  return {
    selection,
    targets: targets.sort((a, b) => b.count - a.count),
    withoutTarget: tally.withoutTarget,
    headersRemoved: [...tally.removed]
      .filter(([name]) => !added.includes(name))
      .slice(0, 200)
      .map(([name, count]) => ({ name, count })),
    headersAdded: added,
    guarantee,
    warnings: [
      ...unsendable,
      ...warnings,
      ...[...tally.notes.keys()].map((message) => ({ code: 'convention', message })),
    ],
    blocker: targets.length === 0 ? (unsendable[0]?.message ?? null) : null,
    suggested,
  }
}

export function lacksPartition({ targets }: Tally, name: string, { partitions }: SeenTarget): boolean {
  return partitions !== null && (targets.get(name)?.lastPartition ?? 0) >= partitions
}

function targetWarnings(name: string, count: number, target: SeenTarget, otherGroups: string[]): Warning[] {
  if (!target.exists) {
    return [
      { code: 'no-target', message: `${name} does not exist, so ${counted(count)} will fail and stay in the DLQ.` },
    ]
  }
  const { compacted, consumers, room } = target
  const checks: [boolean, string, string][] = [
    [
      otherGroups.length > 0,
      'other-groups',
      `Every group on ${name} will see these again, also ${otherGroups.join(', ')}. To avoid that, choose a target that only the failing group reads.`,
    ],
    [
      compacted,
      'compacted',
      `${name} is compacted: a re-driven record replaces any later one with its key, and a null value deletes the key.`,
    ],
    [consumers === 0, 'no-consumers', `${name} has no consumers now, so the messages will wait there.`],
    [
      room !== null && room < count,
      'no-room',
      `${name} has room for about ${room} more. What does not fit stays in the DLQ.`,
    ],
  ]
  return checks.filter(([applies]) => applies).map(([, code, message]) => ({ code, message }))
}

/** The preview of a job that sends nothing on to a consumer. */
export function previewInPlace(selection: string, warnings: Warning[]): Preview {
  const nothingSent = { targets: [], withoutTarget: 0, headersRemoved: [], headersAdded: [], blocker: null }
  return {
    selection,
    ...nothingSent,
    guarantee: 'at-least-once',
    warnings,
    suggested: { canary: 0, ratePerSecond: null },
  }
}
