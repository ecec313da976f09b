import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../errors.ts'
import { formatCount, formatRate, formatSeconds } from '../lag/words.ts'
import type { JobView, PreviewView } from '../services/jobs/view.ts'
import { createProgress } from './progress.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { EXIT, print, printFacts, printJson, tell } from './terminal.ts'

export interface PaceOptions {
  rate?: number
  canary?: number
}

const LONGEST_PAUSE_MS = 500
/** A job outlives a restart of the server, so following it does too. */
const OUTAGE_MS = 60_000

export function paceOf({ rate, canary }: PaceOptions): { ratePerSecond?: number; canary?: number } {
  return { ratePerSecond: rate, canary }
}

function isUnderWay({ state }: JobView): boolean {
  return state === 'queued' || state === 'running'
}

/** Shows progress until the job stops. Ctrl-C pauses one that is changing the broker, and leaves a scan to finish. */
export async function follow(remote: Remote, first: JobView): Promise<JobView> {
  const { id } = first
  const progress = createProgress(process.stderr)
  let interrupted = false
  const interrupt = (): void => {
    interrupted = true
  }
  if (first.kind !== 'scan') process.once('SIGINT', interrupt).once('SIGTERM', interrupt)
  let job = first
  try {
    for (let pauseMs = 20, seenAtMs = Date.now(); isUnderWay(job); pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      progress.show(job)
      await sleep(pauseMs)
      try {
        job = await remote.call('GET /jobs/{id}', { id })
        if (interrupted && isUnderWay(job)) job = await remote.call('POST /jobs/{id}/pause', { id })
        seenAtMs = Date.now()
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        // A conflict is a job that ended just before it could be paused.
        const passing = error.code === 'conflict' || (!interrupted && /^un(reachable|available)$/.test(error.code))
        if (passing && Date.now() - seenAtMs < OUTAGE_MS) continue
        throw new UserError(error.code, `${error.message}\nThe job may still be running: lagwise job show ${id}`)
      }
    }
  } finally {
    progress.end()
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt)
  }
  return job
}

/** Shows a preview, and starts it only if told to. */
export async function offer(remote: Remote, job: JobView, options: RemoteOptions & { yes?: boolean }): Promise<number> {
  const { id, preview } = job
  const start = options.yes && !preview?.blocker
  if (!(start && options.json)) printJob(job, options)
  if (start) return finish(remote, await remote.call('POST /jobs/{id}/start', { id }), options)
  if (preview?.blocker) throw new UserError('conflict', `This cannot be started. ${preview.blocker}`)
  tell(`\nThis is a preview: nothing has changed. To go ahead with exactly these:\n  lagwise job start ${id}`)
  return EXIT.done
}

async function finish(remote: Remote, started: JobView, options: RemoteOptions): Promise<number> {
  const job = await follow(remote, started)
  if (options.json) printJson(job)
  else print(outcomeOf(job))
  if (job.state === 'paused') tell(`To go on: lagwise job resume ${job.id}`)
  if (job.counts.failed > 0) tell(`Each failure and its reason: ${remote.url}/jobs/${job.id}`)
  return job.state === 'done' && job.counts.failed + job.counts.cameBack === 0 ? EXIT.done : EXIT.failed
}

function outcomeOf({ state, reason, counts }: JobView): string {
  const others = { failed: counts.failed, 'dealt with by another job': counts.skipped, 'came back': counts.cameBack }
  const parts = Object.entries(others).flatMap(([what, count]) => (count > 0 ? `, ${formatCount(count)} ${what}` : []))
  const tally = `${formatCount(counts.succeeded)} of ${formatCount(counts.total)} succeeded${parts.join('')}`
  return `${state}: ${tally}.${reason ? ` ${reason}` : ''}`
}

function printJob(job: JobView, { json }: RemoteOptions): void {
  if (json) {
    printJson(job)
    return
  }
  const { preview, kind, skip } = job
  printFacts({
    Job: `${job.id} (${kind})`,
    [skip ? 'Topic' : 'DLQ']: `${job.dlqName} on ${job.source}`,
    State: job.state === 'preview' ? job.state : outcomeOf(job),
    Selection: preview?.selection,
    Count: formatCount(job.counts.total),
    'Copies to': skip && kind === 'skip' ? (skip.dlq ?? "Lagwise's archive") : null,
    ...(preview && kind === 'redrive' && redriveFacts(job, preview)),
  })
  print(...(preview?.warnings ?? []).map(({ message }) => `warning: ${withFlags(message)}`))
}

/** A warning names an option as the API does. */
function withFlags(message: string): string {
  return message.replace('`skipDuplicates`', '--skip-duplicates').replace('`skipSuperseded`', '--skip-superseded')
}

function redriveFacts({ ratePerSecond, canary }: JobView, preview: PreviewView): Record<string, string | null> {
  const { targets, estimatedSeconds, suggested } = preview
  const destinations = targets.map(({ name, count, exists, consumers }) => {
    const readers = consumers === null ? '' : `, ${formatCount(consumers, 'consumer')}`
    return `${name} (${formatCount(count)}${exists ? readers : ', does not exist'})`
  })
  const careful = [
    suggested.canary > 0 && canary === 0 && `--canary ${suggested.canary}`,
    suggested.ratePerSecond && ratePerSecond === null && `--rate ${suggested.ratePerSecond}`,
  ]
  return {
    To: destinations.join(', '),
    'No target': preview.withoutTarget > 0 ? `${formatCount(preview.withoutTarget)}; give --target` : null,
    Guarantee: preview.guarantee,
    'Headers removed': preview.headersRemoved.map(({ name }) => name).join(', '),
    'Headers added': preview.headersAdded.join(', '),
    Rate: ratePerSecond === null ? 'full speed' : formatRate(ratePerSecond),
    Canary: canary > 0 ? formatCount(canary) : 'none',
    Takes: estimatedSeconds === null ? null : `about ${formatSeconds(estimatedSeconds)}`,
    'More careful': careful.filter(Boolean).join(' '),
  }
}

export async function runJob(
  verb: 'start' | 'resume',
  id: string,
  options: RemoteOptions & PaceOptions,
): Promise<number> {
  const remote = new Remote(options)
  return finish(remote, await remote.call(`POST /jobs/{id}/${verb}`, { id, ...paceOf(options) }), options)
}

export async function askJob(verb: 'show' | 'pause' | 'cancel', id: string, options: RemoteOptions): Promise<number> {
  const route = verb === 'show' ? 'GET /jobs/{id}' : (`POST /jobs/{id}/${verb}` as const)
  printJob(await new Remote(options).call(route, { id }), options)
  return EXIT.done
}

export async function restore(id: string, options: RemoteOptions & { yes?: boolean }): Promise<number> {
  const remote = new Remote(options)
  const job = await remote.call('POST /jobs/{id}/restores', { id })
  // An archive is restored once, so asking again gives the job that did it.
  return job.state === 'preview' ? offer(remote, job, options) : finish(remote, job, options)
}
