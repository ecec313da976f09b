import { z } from 'zod'
import { hintFor } from '../../dead-letters/cause.ts'
import type { Masker } from '../../dead-letters/mask.ts'
import { type Cause, readCauses } from '../../store/dead-letters/causes.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { defineService, timeOf } from '../service.ts'
import { id } from './input.ts'
import { dlqEntry, requireDlq } from './place.ts'
import { type CauseView, causeView } from './view.ts'

/** Causes are masked when they are made. This covers a field that has been named in the config since. */
function presentCause(cause: Cause, { mask }: Masker): CauseView {
  const { stepMs, first, counts } = cause.histogram
  return {
    id: cause.id,
    exception: cause.exception,
    message: mask(cause.message),
    rootException: cause.rootException,
    topFrame: cause.topFrame,
    count: cause.open,
    firstSeenAt: timeOf(cause.firstSeenMs),
    lastSeenAt: timeOf(cause.lastSeenMs),
    hint: hintFor(cause),
    histogram: counts.length > 0 ? { from: timeOf(first * stepMs), stepSeconds: stepMs / 1000, counts } : null,
  }
}

export const listCauses = defineService({
  summary: "Why a DLQ's open dead letters failed, commonest first",
  role: 'operator',
  honoursLimits: true,
  input: z.object({ id, ...paging }),
  output: pageOf(causeView),
  async run(context, input) {
    const place = await requireDlq(context, input.id)
    const { copy, policy } = place
    if (copy) await context.noteLook(dlqEntry('view-causes', place))
    const causes = copy ? await readCauses(context.store.db, input.id) : []
    return paginate(
      causes.filter(({ open }) => open > 0),
      input,
      (cause) => presentCause(cause, policy.masker),
    )
  },
})
