import { z } from 'zod'
import { list } from '../../config/fields.ts'
import { listDeclared } from '../../store/declarations.ts'
import { readFinishedPolls } from '../../store/snapshots.ts'
import { requireDeclared } from '../declare.ts'
import { currentFlows } from '../flows/list.ts'
import { defineService } from '../service.ts'
import { presentSources } from '../sources/list.ts'
import { download, streamText } from '../stream.ts'
import { dlqFamilies } from './dlqs.ts'
import { kafkaExporterFamilies, kafkaLagExporterFamilies } from './exporters.ts'
import { CONTENT_TYPE, expose, type Family } from './exposition.ts'
import { flowFamilies, partitionFamilies } from './flows.ts'
import { gatherFlows } from './gather.ts'
import { healthFamilies, sourceFamilies } from './health.ts'

export const scrapeMetrics = defineService({
  summary: "Every flow's figures, and Lagwise's own health, for Prometheus",
  role: 'viewer',
  honoursLimits: true,
  input: z.strictObject({
    source: z.string().optional(),
    include: list(z.enum(['partitions', 'kafka_exporter', 'kafka-lag-exporter'])).default([]),
  }),
  output: download(CONTENT_TYPE),
  async run(context, { source, include }) {
    const { store, signal } = context
    const sources = source ? [await requireDeclared(store, 'source', source)] : await listDeclared(store, 'source')
    const flows = (await currentFlows(context, source)).filter(({ flow }) => !flow.retired)
    const depth = include.some((each) => each !== 'partitions') ? 'offsets' : include.length ? 'partitions' : 'flows'
    const rows = await gatherFlows(flows, depth, signal)
    const families: Family[] = [
      ...(await healthFamilies(context)),
      ...sourceFamilies(await presentSources(context, sources)),
      ...(await dlqFamilies(context, source)),
      ...flowFamilies(rows),
    ]
    if (include.includes('partitions')) families.push(...partitionFamilies(rows))
    if (include.includes('kafka_exporter')) families.push(...kafkaExporterFamilies(rows))
    if (include.includes('kafka-lag-exporter'))
      families.push(...kafkaLagExporterFamilies(rows, await readFinishedPolls(store.db)))
    return streamText(expose(families), CONTENT_TYPE)
  },
})
