import { z } from 'zod'
import { type Source, source } from '../../config/source.ts'
import { forgetSource } from '../../store/snapshots.ts'
import { declare, requireDeclared, undeclare } from '../declare.ts'
import { type Context, defineService } from '../service.ts'
import { presentSources } from './list.ts'
import { type SourceView, sourceView } from './view.ts'

async function save(context: Context, verb: 'create' | 'update', input: Source): Promise<SourceView> {
  const [view] = await presentSources(context, [await declare(context, verb, 'source', input)])
  return view as SourceView
}

export const createSource = defineService({
  summary: 'Start watching a source',
  role: 'admin',
  input: source,
  output: sourceView,
  status: 201,
  run: (context, input) => save(context, 'create', input),
})

export const updateSource = defineService({
  summary:
    "Replace a source's settings. Secrets are given again, so a stored one never goes to a new address. `deadLetters`, if left out, stays as it is",
  role: 'admin',
  input: source,
  output: sourceView,
  async run(context, input) {
    // The form has no fields for these, and saving it must not drop a mask.
    const { deadLetters } = await requireDeclared(context.store, 'source', input.name)
    return save(context, 'update', { deadLetters, ...input })
  },
})

export const deleteSource = defineService({
  summary: 'Stop watching a source. Nothing changes on the broker',
  role: 'admin',
  input: z.object({ name: z.string() }),
  output: z.object({ name: z.string() }),
  async run(context, { name }) {
    await undeclare(context, 'source', name, ({ db }) => forgetSource(db, name))
    return { name }
  },
})
