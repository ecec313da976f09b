import { Worker as Thread } from 'node:worker_threads'
import { limitHeapGrowth, YOUNG_HEAP_MB } from '../heap.ts'
import type { Log } from '../log.ts'
import type { StoreOptions } from '../store/store.ts'

const RESTART_MS = 1000
const SILENT_MS = 30_000
const STOP_MS = 8000

export interface Supervisor {
  /** False while the thread is dead or stuck. */
  healthy(): boolean
  stop(): Promise<void>
}

/** Runs the worker in a thread of its own, so that polls and pages never wait for each other, and restarts it. */
export function superviseWorker(entry: URL, options: StoreOptions, log: Log): Supervisor {
  limitHeapGrowth()
  let thread: Thread | null = null
  let aliveAtMs = performance.now()
  let crashed = false
  let stopping = false

  function start(): void {
    if (stopping) return
    aliveAtMs = performance.now()
    thread = new Thread(entry, { workerData: options, resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB } })
    thread.on('message', () => {
      aliveAtMs = performance.now()
      crashed = false
    })
    thread.on('error', (error) => log.error({ err: error }, 'The worker crashed'))
    thread.on('exit', () => {
      thread = null
      crashed = true
      setTimeout(start, RESTART_MS).unref()
    })
  }

  start()
  return {
    healthy: () => !crashed && performance.now() - aliveAtMs < SILENT_MS,
    async stop() {
      stopping = true
      const running = thread
      if (!running) return
      const deadline = setTimeout(() => running.terminate(), STOP_MS)
      running.postMessage('stop')
      await new Promise((resolve) => running.once('exit', resolve))
      clearTimeout(deadline)
    },
  }
}
