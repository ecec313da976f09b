import { type Broker, BrokerError, type Observation, type Problem } from '../brokers/broker.ts'
import type { Rule } from '../config/rule.ts'
import { dlqId } from '../ids.ts'
import { createMemory, loadMemory, type Memory, saveMemory } from '../lag/engine.ts'
import { allowForClockStep } from '../lag/memory.ts'
import type { Log } from '../log.ts'
import { currentRouting } from '../store/alerts/routing.ts'
import { disturbedDlqIds } from '../store/dead-letters/dlqs.ts'
import { writeChunks } from '../store/history.ts'
import { restoreFlows, retiredFlowIds } from '../store/retired-flows.ts'
import type { SnapshotHead } from '../store/snapshot.ts'
import { packSnapshot, readCheckpoint, readSnapshot, writeCheckpoint, writeFinishedPoll } from '../store/snapshots.ts'
import { SourceAlerts } from './alerts.ts'
import type { LeasedWorker } from './loop.ts'
import { shareOut, tallyDlq } from './poll-dlqs.ts'
import { FlowTracker, type PolledFlows } from './poll-flows.ts'

const POLL_DEADLINE_MS = 20_000
// RabbitMQ's counts trail the truth by up to 10 s.
const DEPTH_SETTLES_MS = 15_000
const CHECKPOINT_MS = 60_000
// While the store takes no writes, history waits in memory: about half an hour's for 10,000 flows.
const MOST_UNSTORED_CHUNKS = 50_000

/** Polls one source, for as long as this worker holds its lease. */
export class SourcePoller {
  readonly #worker: LeasedWorker
  readonly #source: string
  readonly #broker: Pick<Broker, 'poll'>
  readonly #flows: FlowTracker
  readonly #alerts: SourceAlerts
  /** The last that was stored. */
  #head: SnapshotHead | null
  /** The last that saw the source, stored or not. The flows have been charged with its dead letters either way. */
  #counted: SnapshotHead | null
  #checkpointAtMs = 0

  private constructor(
    worker: LeasedWorker,
    source: string,
    broker: Pick<Broker, 'poll'>,
    flows: FlowTracker,
    head: SnapshotHead | null,
  ) {
    this.#worker = worker
    this.#source = source
    this.#broker = broker
    this.#flows = flows
    this.#alerts = new SourceAlerts(worker, source)
    this.#head = head
    this.#counted = head
  }

  /** Takes up where the last poll of this source, by any worker, left off. */
  static async resume(worker: LeasedWorker, source: string, broker: Pick<Broker, 'poll'>): Promise<SourcePoller> {
    const last = await readSnapshot(worker.store.db, source)
    const saved = await readCheckpoint(worker.store.db, source)
    const flows = new FlowTracker(source, memoryFrom(saved, worker.log), last, worker.log)
    return new SourcePoller(worker, source, broker, flows, last?.head ?? null)
  }

  /** `clockStep` says how far the clock has been set since it was last asked. */
  async poll(now: () => number = Date.now, clockStep: () => number = () => 0): Promise<void> {
    const { store, lease, signal } = this.#worker
    const { ruleList: rules } = await currentRouting(store)
    const retired = await retiredFlowIds(store.db, this.#source)
    const disturbed = await disturbedDlqIds(store.db, now() - DEPTH_SETTLES_MS)

    allowForClockStep(this.#flows.memory, clockStep())
    const startedMs = performance.now()
    const seen = await this.#observe()
    const stepMs = clockStep()
    allowForClockStep(this.#flows.memory, stepMs)
    // Its samples would be dated by two clocks.
    if (signal.aborted || stepMs !== 0) return
    const nowMs = now()
    const { head, flows } =
      'flows' in seen
        ? this.#digest(seen, nowMs, { rules, retired, disturbed })
        : { head: this.#blind(seen, nowMs), flows: null }

    const writeSnapshot = packSnapshot(head, flows?.body ?? null)
    const revived = (flows?.entries ?? [])
      .filter((entry) => !entry.retired && retired.has(entry.id))
      .map(({ id }) => id)
    this.#flows.closed.splice(0, this.#flows.closed.length - MOST_UNSTORED_CHUNKS)
    await store.write(async (tx) => {
      await writeChunks(tx, this.#flows.closed)
      await writeSnapshot(tx)
      await restoreFlows(tx, revived)
    }, lease)
    const durationMs = performance.now() - startedMs
    this.#flows.closed.length = 0
    this.#logChange(head)
    this.#head = head

    // After the readings, so that thousands of open alerts do not hold back what the pages show.
    await this.#alerts.advance({ head, flows: flows?.kept ?? [], nowMs }, (tx) =>
      writeFinishedPoll(tx, { source: this.#source, atMs: nowMs, durationMs }),
    )
    if (Math.abs(nowMs - this.#checkpointAtMs) >= CHECKPOINT_MS) await this.checkpoint()
  }

  async checkpoint(): Promise<void> {
    const { store, lease } = this.#worker
    const memory = saveMemory(this.#flows.memory)
    await store.write((tx) => writeCheckpoint(tx, this.#source, memory), lease)
    this.#checkpointAtMs = this.#head?.lastPoll.atMs ?? 0
  }

  async #observe(): Promise<Observation | Problem> {
    const { signal, log } = this.#worker
    // Retiring a flow is how a person ends one that a lost right hides.
    const last = { flows: this.#head?.flows.filter(({ retired }) => !retired) ?? [], dlqs: this.#head?.dlqs ?? [] }
    const deadline = AbortSignal.timeout(POLL_DEADLINE_MS)
    try {
      return await this.#broker.poll(AbortSignal.any([signal, deadline]), last)
    } catch (error) {
      if (error instanceof BrokerError) return error.problem
      if (deadline.aborted) {
        const message = `The poll did not finish within ${POLL_DEADLINE_MS / 1000} s.`
        return { code: 'timeout', message, fix: 'Check the load on the broker and the network to it.' }
      }
      if (!signal.aborted) log.error({ err: error, source: this.#source }, 'A poll failed')
      return { code: 'unavailable', message: 'The poll failed unexpectedly.', fix: "The cause is in Lagwise's log." }
    }
  }

  #digest(
    seen: Observation,
    atMs: number,
    { rules, retired, disturbed }: { rules: readonly Rule[]; retired: Set<string>; disturbed: Set<string> },
  ): { head: SnapshotHead; flows: PolledFlows } {
    const source = this.#source
    const last = this.#counted
    const { warnings, requests } = seen
    const lastDlqs = new Map(last?.dlqs.map((dlq) => [dlq.id, dlq]))
    const secondsAgo = (atMs - (last?.lastSeenAtMs ?? atMs)) / 1000
    const dlqs = seen.dlqs.map((dlq) => {
      const id = dlqId(source, dlq.address)
      return tallyDlq(source, dlq, { entry: lastDlqs.get(id), secondsAgo, disturbed: disturbed.has(id) }, atMs)
    })
    const flows = this.#flows.advance({
      observed: seen.flows,
      rules,
      retired,
      deadLettered: shareOut(dlqs, (id) => this.#flows.ratesOf(id)),
      keeps: (flow) => this.#alerts.concern(flow),
    })
    const head: SnapshotHead = {
      source,
      lastPoll: { atMs, requests },
      firstSeenAtMs: last?.firstSeenAtMs ?? atMs,
      lastSeenAtMs: atMs,
      blind: null,
      warnings,
      flows: flows.entries,
      dlqs: dlqs.map(({ entry }) => entry),
    }
    this.#counted = head
    return { head, flows }
  }

  #blind(problem: Problem, atMs: number): SnapshotHead {
    const neverSeen = {
      source: this.#source,
      firstSeenAtMs: null,
      lastSeenAtMs: null,
      warnings: [],
      flows: [],
      dlqs: [],
    }
    return { ...(this.#head ?? neverSeen), lastPoll: { atMs, requests: 0 }, blind: problem }
  }

  #logChange({ source, blind }: SnapshotHead): void {
    const { log } = this.#worker
    if (blind && blind.code !== this.#head?.blind?.code) log.warn({ source, code: blind.code }, blind.message)
    if (!blind && this.#head?.blind) log.info({ source }, 'The source can be seen again')
  }
}

/** A checkpoint only spares the engine from learning again, so one that cannot be read must not stop the watching. */
function memoryFrom(saved: Uint8Array | null, log: Log): Memory {
  try {
    return saved ? loadMemory(saved) : createMemory()
  } catch (error) {
    log.error({ err: error }, "The engine's checkpoint could not be read, so it starts afresh")
    return createMemory()
  }
}
