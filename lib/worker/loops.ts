import { tidyAlerts } from './alerts.ts'
import { deliver } from './deliver/deliver.ts'
import { runJobs } from './jobs/jobs.ts'
import type { Worker } from './loop.ts'
import { pollSources } from './poll.ts'
import { tidyHistory } from './tidy.ts'

const LOOPS: ((worker: Worker) => Promise<void>)[] = [pollSources, runJobs, deliver, tidyAlerts, tidyHistory]

/** Resolves when the worker's signal has aborted and every loop has stopped. */
export async function runLoops(worker: Worker): Promise<void> {
  await Promise.all(LOOPS.map((loop) => loop(worker)))
}
