import type { Scope } from '../access/scope.ts'
import type { Problem } from '../brokers/broker.ts'
import type { Snapshot, Snapshots } from '../store/snapshots.ts'

/** Narrowing walks every flow, so it is done once a poll for each set of patterns. */
const narrowed = new WeakMap<Snapshot, Map<string, Snapshot>>()

/** The same snapshots, as if nothing outside the scope existed. */
export function limitSnapshots(snapshots: Snapshots, scope: Scope): Snapshots {
  const key = JSON.stringify(scope.patterns)

  function limit(whole: Snapshot): Snapshot {
    if (scope.reaches({ source: whole.head.source })) return whole
    const known = narrowed.get(whole) ?? new Map<string, Snapshot>()
    const snapshot = known.get(key) ?? narrow(whole, scope)
    narrowed.set(whole, known.set(key, snapshot))
    return snapshot
  }

  return {
    all: async () => (await snapshots.all()).filter(({ head }) => scope.reachesPartOf(head.source)).map(limit),
    async of(source) {
      const whole = scope.reachesPartOf(source) ? await snapshots.of(source) : null
      return whole && limit(whole)
    },
    async findFlow(id) {
      const found = await snapshots.findFlow(id)
      if (!found || !scope.finds({ source: found.snapshot.head.source, ...found.flow.address })) return null
      return { ...found, snapshot: limit(found.snapshot) }
    },
    async findDlq(id) {
      const found = await snapshots.findDlq(id)
      if (!found || !scope.finds({ source: found.snapshot.head.source, ...found.dlq.address })) return null
      return { ...found, snapshot: limit(found.snapshot) }
    },
  }
}

function narrow(whole: Snapshot, scope: Scope): Snapshot {
  const { source, flows, dlqs, warnings } = whole.head
  const reached = flows.filter(({ address }) => scope.reaches({ source, ...address }))
  const byId = new Map(reached.map((flow) => [flow.id, flow]))
  return {
    whole,
    head: {
      ...whole.head,
      flows: reached,
      dlqs: dlqs.filter(({ address }) => scope.reaches({ source, ...address })),
      warnings: warnings.slice(0, 1).map(withoutNames),
    },
    flow: (id) => byId.get(id),
    detail: whole.detail,
  }
}

function withoutNames({ code }: Problem): Problem {
  return { code, message: 'Part of this source cannot be seen.', fix: 'An admin can see which part, and why.' }
}
