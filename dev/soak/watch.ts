import { pause } from '../../lib/worker/loop.ts'
import { until } from '../until.ts'
import type { Claim, SourceName, Trouble, Usage } from './checks.ts'
import { keepRedriving, type Redrives } from './redrives.ts'
import { ALWAYS_LATE, openScreens, type Screens, SOURCES } from './screens.ts'
import type { Stage } from './stage.ts'

const LOOK_EVERY_MS = 3000
/** Idle connections, to the database and over HTTP, close within ten seconds. */
const QUIETING_MS = 15_000
const REST_MS = 45_000

/** What goes on through every fault, and the record that it leaves. */
export interface Watch {
  screens: Screens
  claims: Claim[]
  troubles: Trouble[]
  usage: Usage[]
  redrives: Map<SourceName, Redrives>
  /** When the database was lost, and the dead letters that there had been by then. */
  forgotten: { atMs: number[]; letters: Set<string> }
  /** Holds dead letters and re-drives back for a minute, while usage is sampled at rest. */
  rest(): Promise<void>
  /** What has not been seen to work since then: each view of each source, and a whole re-drive on each. */
  notWorking(sinceMs: number): string[]
}

export async function startWatch(stage: Stage, signal: AbortSignal): Promise<Watch> {
  const { lagwise, database, witnesses, pager } = stage

  async function every(ms: number, step: () => Promise<unknown>): Promise<void> {
    for (; !signal.aborted; await pause(ms, signal)) await step().catch(() => {})
  }

  const fedAtMs: Record<SourceName, number[]> = { events: [], tasks: [] }
  // A quorum queue's first count after a crash leaves out its last messages, and is the best that anyone can know.
  const reportedAtMs: Record<SourceName, Map<number | undefined, number>> = { events: new Map(), tasks: new Map() }
  async function noteReported(source: SourceName): Promise<void> {
    const witness = witnesses.find((each) => each.source === source)
    reportedAtMs[source].set(await witness?.reported?.(ALWAYS_LATE).catch(() => undefined), performance.now())
  }
  const troubles = SOURCES.map((source) => ({ subject: `${source}/${ALWAYS_LATE}`, fromMs: 0, toMs: Infinity }))
  for (const { source, feed } of witnesses) {
    void every(1000, () => feed(ALWAYS_LATE).then(() => fedAtMs[source].push(performance.now())))
    void every(1000, () => noteReported(source))
  }
  const redrives = new Map(witnesses.map((witness) => [witness.source, keepRedriving(witness, lagwise.api, signal)]))
  await until(() => troubles.every(({ subject }) => pager.pages.some((page) => page.subject === subject)), 180_000)

  const screens = await openScreens(lagwise, {
    waitingMs: (source) => performance.now() - (fedAtMs[source][0] ?? Infinity),
    async ageMs(source, backlog) {
      const nowMs = performance.now()
      await noteReported(source)
      // A backlog of n became untrue when message n + 1 was confirmed.
      return nowMs - Math.max(fedAtMs[source][backlog] ?? Infinity, reportedAtMs[source].get(backlog) ?? 0)
    },
  })
  const claims: Claim[] = []
  for (const [by, look] of screens.views) {
    void every(LOOK_EVERY_MS, async () => {
      const fromMs = performance.now()
      for (const said of await look()) claims.push({ ...said, by, fromMs, toMs: performance.now() })
    })
  }
  const usage: Usage[] = []
  let resting = false
  void every(5000, async () => {
    const diskMb = await database.sizeMb(lagwise.dataDir)
    usage.push({ ...lagwise.usage(), atMs: performance.now(), diskMb, resting })
  })

  async function rest(): Promise<void> {
    const releases = await Promise.all(redrives.values().map(({ hold }) => hold()))
    await pause(QUIETING_MS, signal)
    resting = true
    await pause(REST_MS, signal)
    resting = false
    for (const release of releases) release()
  }

  function notWorking(sinceMs: number): string[] {
    const fresh = claims.filter(({ fromMs, ageMs = 0 }) => fromMs - Math.max(0, ageMs) > sinceMs)
    return [...redrives].flatMap(([source, { jobs, state }]) => [
      ...[...screens.views.keys()]
        .filter((by) => !fresh.some((claim) => claim.by === by && claim.source === source))
        .map((by) => `${by} on ${source}`),
      ...(jobs.some(({ startedAtMs, failure }) => startedAtMs > sinceMs && !failure)
        ? []
        : [`re-drives on ${source} (${state()})`]),
    ])
  }

  return { screens, claims, troubles, usage, redrives, forgotten: { atMs: [], letters: new Set() }, rest, notWorking }
}
