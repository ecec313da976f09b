import { z } from 'zod'
import { decodeSamples } from '../../history/samples.ts'
import { listDeclared } from '../../store/declarations.ts'
import { retiredFlowIds } from '../../store/retired-flows.ts'
import { defineService } from '../service.ts'
import { kindsAmong } from '../sources/kinds.ts'
import { blindTest } from '../sources/sight.ts'
import { chainOf } from './chain.ts'
import { currentReading, presentFlow, requireFlow } from './present.ts'
import { flowDetailView } from './view.ts'

export const getFlow = defineService({
  summary: 'One flow, with its partitions, members and the chain that its failures take',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ id: z.string() }),
  output: flowDetailView,
  async run(context, { id }) {
    const found = await requireFlow(context, id)
    const { head } = found.snapshot
    const blind = (await blindTest(context))(head)
    const reading = currentReading(found, blind)
    const { members, recent } = found.snapshot.detail(found.flow)
    const sample = decodeSamples(recent.samples).at(-1)
    const log = !blind && sample?.kind === 'log' ? sample : undefined
    const offsets = new Map(log?.partitions.map((partition) => [partition.id, partition]))
    return {
      ...presentFlow(found, blind, kindsAmong(await listDeclared(context.store, 'source'))),
      retired: (await retiredFlowIds(context.store.db, head.source)).has(id),
      reading: { ...reading, partitions: [] },
      groupType: log?.groupType ?? null,
      groupState: log?.groupState ?? null,
      members: log ? members : [],
      partitions: reading.partitions.map((partition) => {
        const { start, committed, end } = offsets.get(partition.id) ?? {}
        return {
          ...partition,
          start: start?.toString() ?? null,
          committed: committed?.toString() ?? null,
          end: end?.toString() ?? null,
        }
      }),
      chain: chainOf(found, blind !== null),
    }
  },
})
