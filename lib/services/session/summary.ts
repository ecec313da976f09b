import { z } from 'zod'
import { STATUSES, type Status } from '../../lag/reading.ts'
import { countAlerts } from '../../store/alerts.ts'
import { listDeclared } from '../../store/declarations.ts'
import { readSettings } from '../../store/settings.ts'
import { currentFlows } from '../flows/list.ts'
import { defineService, ROLES, time, timeOf } from '../service.ts'
import { presentSources } from '../sources/list.ts'
import { sourceView } from '../sources/view.ts'

export const getSummary = defineService({
  summary: 'Who is signed in, and how things stand',
  role: 'viewer',
  input: z.object({}),
  output: z.object({
    now: time,
    actor: z.object({ name: z.string(), role: z.enum(ROLES) }),
    pollIntervalSeconds: z.number(),
    flows: z.record(z.enum(STATUSES), z.number()).describe('How many flows have each status, the retired left out'),
    retiredFlows: z.number(),
    sources: z.array(sourceView),
    alerts: z.object({ critical: z.number(), warning: z.number(), failingChannels: z.array(z.string()) }),
  }),
  async run(context) {
    const { store } = context
    const flows = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>
    let retiredFlows = 0
    for (const { flow } of await currentFlows(context)) {
      if (flow.retired) retiredFlows++
      else flows[flow.status]++
    }
    return {
      now: timeOf(context.nowMs),
      actor: context.actor,
      pollIntervalSeconds: (await readSettings(store.db)).pollIntervalMs / 1000,
      flows,
      retiredFlows,
      sources: await presentSources(context, await listDeclared(store, 'source')),
      alerts: await countAlerts(store.db),
    }
  },
})
