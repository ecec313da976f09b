import { z } from 'zod'
import { settingsWithoutSecrets } from '../../brokers/open.ts'
import { kindOf } from '../../config/source.ts'
import { type Declared, listDeclared } from '../../store/declarations.ts'
import { readFinishedPolls } from '../../store/snapshots.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { type Context, defineService, timeOf } from '../service.ts'
import { blindTest } from './sight.ts'
import { type SourceView, sourceView } from './view.ts'

function inReach({ scope }: Context, sources: Declared<'source'>[]): Declared<'source'>[] {
  return sources.filter(({ name }) => scope.reachesPartOf(name))
}

export async function presentSources(context: Context, sources: Declared<'source'>[]): Promise<SourceView[]> {
  const heads = new Map((await context.snapshots.all()).map(({ head }) => [head.source, head]))
  const polls = await readFinishedPolls(context.store.db)
  const blind = await blindTest(context)
  return inReach(context, sources).map((source): SourceView => {
    const whole = context.scope.reaches({ source: source.name })
    const head = heads.get(source.name)
    const problem = head ? blind(head) : null
    const poll = polls.get(source.name)
    return {
      name: source.name,
      kind: kindOf(source),
      origin: source.origin,
      readOnly: source.readOnly ?? false,
      status: problem ? 'blind' : !head || !poll ? 'connecting' : head.warnings.length ? 'partial' : 'ok',
      problem,
      warnings: head && !problem ? head.warnings : [],
      lastPoll:
        head && poll
          ? { at: timeOf(poll.atMs), durationMs: Math.round(poll.durationMs), requests: head.lastPoll.requests }
          : null,
      lastSeenAt: timeOf(head?.lastSeenAtMs ?? null),
      flows: head?.flows.length ?? 0,
      dlqs: head?.dlqs.length ?? 0,
      settings: settingsWithoutSecrets(source),
      include: (whole && source.include) || [],
      exclude: (whole && source.exclude) || [],
    }
  })
}

export const listSources = defineService({
  summary: 'List the sources, and whether each can be seen',
  role: 'viewer',
  honoursLimits: true,
  input: z.object(paging),
  output: pageOf(sourceView),
  async run(context, input) {
    const page = paginate(inReach(context, await listDeclared(context.store, 'source')), input, (source) => source)
    return { ...page, items: await presentSources(context, page.items) }
  },
})
