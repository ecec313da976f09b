import { z } from 'zod'
import { BROKERS } from '../../brokers/index.ts'
import { kindOf } from '../../config/source.ts'
import { newOrder, UNPACED } from '../../dead-letters/job.ts'
import { previewInPlace } from '../../dead-letters/preview.ts'
import { requirePermitted } from '../jobs/permit.ts'
import { presentJob } from '../jobs/present.ts'
import { jobView } from '../jobs/view.ts'
import { defineService } from '../service.ts'
import { freezeJob } from './freeze.ts'
import { allowRotation, id, selection } from './input.ts'
import { requireDlq, requireReadable } from './place.ts'

export const previewDiscard = defineService({
  summary: 'Preview a discard. Once started, it archives each dead letter and then takes it out of the DLQ',
  role: 'operator',
  honoursLimits: true,
  input: z.strictObject({
    id,
    select: selection,
    reason: z.string().trim().min(1, 'Say why').max(1000),
    allowRotation,
  }),
  output: jobView,
  status: 201,
  async run(context, input) {
    const place = await requireDlq(context, input.id)
    const { address } = place.dlq
    await requirePermitted(context, 'discard', { source: place.source.name, address, target: null })
    const survey = await requireReadable(context, place, input.allowRotation)
    const order = newOrder({
      source: place.source.name,
      address,
      allowRotation: input.allowRotation,
      note: input.reason,
      ...UNPACED,
    })
    const fate =
      'topic' in address
        ? `${BROKERS[kindOf(place.source)].label} keeps the records until retention deletes them. They only stop counting as open.`
        : "The messages leave the broker. Lagwise's archive is then the only copy, so back up its database."
    const job = await freezeJob(context, place, {
      kind: 'discard',
      order,
      select: input.select,
      survey,
      preview: async (frozen) =>
        previewInPlace(frozen.selection, [...frozen.warnings, { code: 'archived', message: fate }]),
    })
    return presentJob(job)
  },
})
