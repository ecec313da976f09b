import { z } from 'zod'
import type { Check } from '../../brokers/broker.ts'
import { withBroker } from '../../brokers/open.ts'
import { type Source, source } from '../../config/source.ts'
import { requireDeclared } from '../declare.ts'
import { defineService } from '../service.ts'
import { checkView } from './view.ts'

const output = z.object({ ok: z.boolean(), checks: z.array(checkView) })

async function test(given: Source, signal: AbortSignal): Promise<{ ok: boolean; checks: Check[] }> {
  const checks = await withBroker(given, (broker) => broker.test(signal))
  return { ok: checks.every((check) => check.result !== 'failed'), checks }
}

export const testSource = defineService({
  summary: "Try a source's settings without storing them",
  role: 'admin',
  input: source,
  output,
  run: ({ signal }, input) => test(input, signal),
})

export const testStoredSource = defineService({
  summary: 'Try the connection to a source',
  role: 'operator',
  honoursLimits: true,
  input: z.object({ name: z.string() }),
  output,
  async run({ store, scope, signal }, { name }) {
    if (!scope.reaches({ source: name })) throw scope.refusal('all of that source')
    return test(await requireDeclared(store, 'source', name), signal)
  },
})
