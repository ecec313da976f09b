import { z } from 'zod'
import { settingsWithoutSecrets } from '../../brokers/open.ts'
import { kindOf } from '../../config/source.ts'
import { type Declared, listDeclared } from '../../store/declarations.ts'
import { readPollDurations } from '../../store/snapshots.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { blindTest } from './sight.ts'
import { type SourceView, sourceView } from './view.ts'

export async function presentSources(context: Context, sources: Declared<'source'>[]): Promise<SourceView[]> {
  const heads = new Map((await context.snapshots.all()).map(({ head }) => [head.source, head]))
  const durations = await readPollDurations(context.store.db)
  const blind = await blindTest(context)
  return Promise.all(
    sources.map(async (source): Promise<SourceView> => {
      const head = heads.get(source.name)
      const problem = head ? blind(head) : null
      const durationMs = durations.get(source.name)
      return {
        name: source.name,
        kind: kindOf(source),
        origin: source.origin,
        status: problem
          ? 'blind'
          : !head || durationMs === undefined
            ? 'connecting'
            : head.warnings.length
              ? 'partial'
              : 'ok',
        problem,
        warnings: head && !problem ? head.warnings : [],
        lastPoll:
          head && durationMs !== undefined
            ? { at: timeOf(head.lastPoll.atMs), durationMs: Math.round(durationMs), requests: head.lastPoll.requests }
            : null,
        lastSeenAt: timeOf(head?.lastSeenAtMs ?? null),
        flows: head?.flows.length ?? 0,
        dlqs: head?.dlqs.length ?? 0,
        settings: await settingsWithoutSecrets(source),
        include: source.include ?? [],
        exclude: source.exclude ?? [],
      }
    }),
  )
}

export const listSources = defineService({
  summary: 'List the sources, and whether each can be seen',
  role: 'viewer',
  input: z.object(paging),
  output: pageOf(sourceView),
  async run(context, input) {
    const page = paginate(await listDeclared(context.store, 'source'), input, (source) => source)
    return { ...page, items: await presentSources(context, page.items) }
  },
})
