import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../until.ts'
import { NOTICE_WITHIN_MS, type Trouble, untruths } from './checks.ts'
import type { Fault } from './faults.ts'
import type { Stage } from './stage.ts'
import type { Watch } from './watch.ts'

/** Long enough to see ten seconds of what Lagwise says once it has to have noticed. */
const HOLD_MS = NOTICE_WITHIN_MS + 10_000
const PATIENCE_MS = 240_000

export interface Trial {
  /** From the mending until every view, a whole re-drive and every page that was due had been seen. */
  recoveredInMs: number
  /** What came last. */
  slowest: string
  failures: string[]
}

/** Waits until nothing is missing, and gives what still is when patience runs out. */
export async function stillMissing(missing: () => string[]): Promise<string[]> {
  await until(() => missing().length === 0, PATIENCE_MS).catch(() => {})
  return missing()
}

/** Subjects whose trouble is over, and which have not been resolved. */
export function unresolved({ pager }: Stage, troubles: Trouble[]): string[] {
  return troubles
    .filter(
      ({ subject, toMs }) =>
        toMs < Infinity && pager.pages.findLast((page) => page.subject === subject)?.status === 'firing',
    )
    .map(({ subject }) => subject)
}

/** One fault, from a sound state back to one. A flow on each broker goes late as it begins. */
export async function runTrial(
  stage: Stage,
  watch: Watch,
  fault: Fault,
  tripwire: string,
  photo: string,
): Promise<Trial> {
  const { hides = [], meanwhile } = fault
  const failures: string[] = []
  const expect = async (what: string, missing: () => string[]): Promise<void> => {
    const left = await stillMissing(missing)
    if (left.length > 0) failures.push(`${what}: ${left.join('; ')}`)
  }
  const begin = (subject: string): Trouble => {
    const trouble = { subject, fromMs: performance.now(), toMs: Infinity }
    watch.troubles.push(trouble)
    return trouble
  }
  const unpaged = (troubles: Trouble[]): string[] =>
    troubles
      .filter(
        ({ subject, fromMs }) => !stage.pager.pages.some((page) => page.subject === subject && page.atMs > fromMs),
      )
      .map(({ subject }) => `a page for ${subject}`)

  // An alert that is still open would rightly not page again.
  const reused = [
    ...stage.witnesses.map(({ source }) => `${source}/${tripwire}`),
    ...(meanwhile === 'pages' ? hides : []),
  ]
  await expect('Not resolved beforehand', () =>
    unresolved(stage, watch.troubles).filter((subject) => reused.includes(subject)),
  )
  const tripped = stage.witnesses.map(({ source }) => begin(`${source}/${tripwire}`))
  for (const witness of stage.witnesses) await until(() => witness.feed(tripwire).then(() => true))

  const beganMs = performance.now()
  const blind = meanwhile === 'pages' ? hides.map(begin) : []
  const mend = await fault.inject(stage)
  const brokenMs = performance.now()
  if (fault.forgets) {
    watch.forgotten.atMs.push(brokenMs)
    for (const { confirmed } of watch.redrives.values()) for (const id of confirmed) watch.forgotten.letters.add(id)
  }
  await Promise.all([
    sleep(fault.forgets ? 0 : meanwhile === 'works' ? 15_000 : HOLD_MS),
    meanwhile === 'pages' && expect('Missing meanwhile', () => unpaged(blind)),
    meanwhile === 'works' &&
      expect('Missing meanwhile', () => [...watch.notWorking(brokenMs + 1000), ...unpaged(tripped)]),
  ])
  await watch.screens.photograph(photo).catch(() => {})
  const mendingMs = performance.now()
  for (const trouble of blind) trouble.toMs = mendingMs
  await mend()
  const mendedMs = performance.now()
  let slowest = 'nothing'
  await expect('No recovery', () => {
    const missing = [...watch.notWorking(mendedMs), ...unpaged(tripped)]
    slowest = missing[0] ?? slowest
    return missing
  })
  const recoveredInMs = performance.now() - mendedMs

  for (const trouble of tripped) trouble.toMs = performance.now()
  for (const witness of stage.witnesses) await until(() => witness.empty(tripwire).then(() => true))

  const claims = watch.claims.filter(({ toMs }) => toMs > beganMs)
  failures.push(
    ...untruths(
      claims,
      hides.map((source) => ({ source, fromMs: brokenMs, toMs: mendingMs })),
    ),
  )
  for (const [source, { jobs }] of fault.failsJobs ? [] : watch.redrives) {
    const failed = jobs.find(({ endedAtMs, failure }) => failure && endedAtMs > beganMs)
    if (failed) failures.push(`A job on ${source} was left for a person: ${failed.failure}`)
  }
  failures.push(...new Set(watch.screens.errors.splice(0).map((error) => `A page threw: ${error}`)))
  return { recoveredInMs, slowest, failures }
}
