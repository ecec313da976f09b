import { withBroker } from '../brokers/open.ts'
import type { Source } from '../config/source.ts'
import { readMarks } from '../store/dead-letters/marks.ts'
import { findDeclared, listDeclared } from '../store/declarations.ts'
import { readSettings } from '../store/settings.ts'
import { pollLeaseName } from '../store/snapshots.ts'
import { watchClock } from './clock-steps.ts'
import { repeat, type Worker, withLease } from './loop.ts'
import { SourcePoller } from './poll-source.ts'

interface Watch {
  /** What it was started with. A watch is replaced when that changes. */
  settings: string
  stop: AbortController
  ended: Promise<void>
}

/** Keeps one poll loop going for each source, so that one that is slow or down holds up no other. */
export async function pollSources(worker: Worker): Promise<void> {
  const watches = new Map<string, Watch>()
  await repeat(worker, 'sources', 500, async () => {
    const { pollIntervalMs } = await readSettings(worker.store.db)
    const sources = await listDeclared(worker.store, 'source')
    const marks = await readMarks(worker.store.db)
    const marksOf = ({ name }: Source): Record<string, boolean> =>
      Object.fromEntries(marks.filter((mark) => mark.source === name).map(({ dlqId, isDlq }) => [dlqId, isDlq]))
    const wanted = new Map(
      sources.map((source) => [source.name, JSON.stringify([source, pollIntervalMs, marksOf(source)])]),
    )
    for (const [name, watch] of watches) if (wanted.get(name) !== watch.settings) watch.stop.abort()
    for (const source of sources.filter(({ name }) => !watches.has(name))) {
      const stop = new AbortController()
      const ended = watchSource(
        { ...worker, signal: AbortSignal.any([worker.signal, stop.signal]) },
        source,
        pollIntervalMs,
        marksOf(source),
      )
      watches.set(source.name, {
        settings: wanted.get(source.name) as string,
        stop,
        ended: ended.finally(() => watches.delete(source.name)),
      })
    }
  })
  await Promise.all([...watches.values()].map(({ ended }) => ended))
}

export function watchSource(
  worker: Worker,
  source: Source,
  pollIntervalMs: number,
  marks: Record<string, boolean>,
): Promise<void> {
  const name = pollLeaseName(source.name)
  return repeat(worker, name, 1000, async () => {
    await withLease(worker, name, async (leased) => {
      // Removing a source revokes its lease, which fences out only a worker that held it by then.
      if (!(await findDeclared(worker.store, 'source', source.name))) return
      await withBroker(
        source,
        async (broker) => {
          const poller = await SourcePoller.resume(leased, source.name, broker)
          const clockStep = watchClock()
          await repeat(leased, name, pollIntervalMs, () => poller.poll(Date.now, clockStep))
          await poller.checkpoint()
        },
        marks,
      )
    })
  })
}
