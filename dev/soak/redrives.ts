import { pause } from '../../lib/worker/loop.ts'
import type { Api } from './lagwise.ts'
import type { Witness } from './witness.ts'

const LETTERS_PER_SECOND = 4
/** Each job is paced to last this long, so that a fault nearly always finds one under way. */
const JOB_SECONDS = 6

export interface Redrives {
  confirmed: string[]
  /** Each job that has ended. */
  jobs: { startedAtMs: number; endedAtMs: number; failure: string | null }[]
  /** Why the last call to Lagwise failed, or what the present job is waiting for. */
  state(): string
  /** Waits for the present job to end, and makes no dead letter or job until the function that it gives is called. */
  hold(): Promise<() => void>
  /** Stops making dead letters. Jobs go on until `signal` aborts. */
  stopMaking(): Promise<void>
  isEmpty(): boolean
}

/** Keeps dead letters coming, and re-drives all that there are, job after job, as a script would. */
export function keepRedriving(witness: Witness, api: Api, signal: AbortSignal): Redrives {
  const confirmed: string[] = []
  const jobs: Redrives['jobs'] = []
  const making = new AbortController()
  let state = 'not begun'
  let held = false
  let turn = Promise.resolve()
  let madeUntilMs = Number.POSITIVE_INFINITY
  let emptySinceMs = Number.POSITIVE_INFINITY

  async function make(stop: AbortSignal): Promise<void> {
    for (let serial = 0; !stop.aborted; await pause(1000, stop)) {
      if (held) continue
      const ids = Array.from({ length: LETTERS_PER_SECOND }, () => `${witness.source}-${serial++}`)
      await witness.deadLetter(ids).then(
        () => confirmed.push(...ids),
        () => {},
      )
    }
    madeUntilMs = performance.now()
  }

  async function redriveOnce(): Promise<void> {
    const dlq = (await api('GET /dlqs', { q: witness.dlq })).items.find(({ name }) => name === witness.dlq)
    state = `${dlq?.open} open`
    const empty = dlq?.open === 0 && !dlq.activeJobId
    emptySinceMs = empty ? Math.min(emptySinceMs, performance.now()) : Number.POSITIVE_INFINITY
    if (!dlq?.open) return
    const startedAtMs = performance.now()
    let id = dlq.activeJobId
    if (!id) {
      const ratePerSecond = Math.ceil(dlq.open / JOB_SECONDS)
      const order = {
        id: dlq.id,
        select: { all: true as const },
        ratePerSecond,
        protectSla: false,
        allowRotation: true,
      }
      state = 'previewing'
      id = (await api('POST /dlqs/{id}/redrives', order, 60_000)).id
      await api('POST /jobs/{id}/start', { id })
    }
    while (!signal.aborted) {
      const job = await api('GET /jobs/{id}', { id })
      state = `${job.kind} ${job.state} at ${job.counts.succeeded} of ${job.counts.total} ${job.reason ?? ''}`
      if (job.state === 'queued' || job.state === 'running') await pause(1000, signal)
      else {
        const failure = job.state === 'done' && job.counts.failed === 0 ? null : state
        if (failure || job.kind === 'redrive') jobs.push({ startedAtMs, endedAtMs: performance.now(), failure })
        return
      }
    }
  }

  async function redrive(): Promise<void> {
    for (; !signal.aborted; await pause(1000, signal)) {
      if (held) continue
      turn = redriveOnce().catch((error: Error) => {
        state = error.message
      })
      await turn
    }
  }

  const made = make(AbortSignal.any([signal, making.signal]))
  void redrive()
  return {
    confirmed,
    jobs,
    state: () => state,
    async hold(): Promise<() => void> {
      held = true
      await turn
      return (): void => {
        held = false
      }
    },
    stopMaking(): Promise<void> {
      making.abort()
      return made
    },
    // RabbitMQ's counts trail by up to 10 s.
    isEmpty: () => performance.now() - Math.max(emptySinceMs, madeUntilMs) > 15_000,
  }
}
