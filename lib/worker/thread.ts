import { parentPort, workerData } from 'node:worker_threads'
import { createLog } from '../log.ts'
import { openStore, type StoreOptions } from '../store/store.ts'
import { runLoops } from './loops.ts'

/** The body of the worker thread. It reports that it is alive every second, and stops on any message. */
export async function runWorkerThread(): Promise<void> {
  const stop = new AbortController()
  parentPort?.once('message', () => stop.abort())
  const store = await openStore(workerData as StoreOptions)
  parentPort?.postMessage('alive')
  setInterval(() => parentPort?.postMessage('alive'), 1000)
  await runLoops({ store, log: createLog('worker'), signal: stop.signal })
  await store.close()
  process.exit(0)
}
