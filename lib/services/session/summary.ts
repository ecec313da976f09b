import { z } from 'zod'
import { highestRole, ROLES } from '../../access/grants.ts'
import { grant } from '../../config/access.ts'
import { STATUSES, type Status } from '../../lag/reading.ts'
import { countAlerts } from '../../store/alerts/alerts.ts'
import { readConfigProblem } from '../../store/config-problem.ts'
import { listDeclared } from '../../store/declarations.ts'
import { readSettings } from '../../store/settings.ts'
import { alertsInReach } from '../alerts/reach.ts'
import { currentFlows } from '../flows/list.ts'
import { defineService, time, timeOf } from '../service.ts'
import { presentSources } from '../sources/list.ts'
import { sourceView } from '../sources/view.ts'

export const getSummary = defineService({
  summary: 'Who is signed in, and how things stand',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({}),
  output: z.object({
    now: time,
    actor: z.object({
      name: z.string(),
      role: z.enum(ROLES).describe('The highest of its grants'),
      grants: z.array(grant),
    }),
    pollIntervalSeconds: z.number(),
    flows: z.record(z.enum(STATUSES), z.number()).describe('How many flows have each status, the retired left out'),
    retiredFlows: z.number(),
    sources: z.array(sourceView),
    channels: z.number().describe('How many there are. With none, nobody is told of an alert'),
    configProblem: z
      .object({ since: time, mistakes: z.array(z.string()) })
      .nullable()
      .describe('Set while the config file is refused, and the last good one stays in force'),
    alerts: z.object({ critical: z.number(), warning: z.number(), failingChannels: z.array(z.string()) }),
  }),
  async run(context) {
    const { store, actor, scope } = context
    const flows = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>
    let retiredFlows = 0
    for (const { flow } of await currentFlows(context)) {
      if (flow.retired) retiredFlows++
      else flows[flow.status]++
    }
    const refused = scope.limited ? null : await readConfigProblem(store.db)
    return {
      now: timeOf(context.nowMs),
      actor: { name: actor.name, role: highestRole(actor.grants), grants: actor.grants },
      pollIntervalSeconds: (await readSettings(store.db)).pollIntervalMs / 1000,
      flows,
      retiredFlows,
      sources: await presentSources(context, await listDeclared(store, 'source')),
      channels: (await listDeclared(store, 'channel')).length,
      configProblem: refused && { since: timeOf(refused.sinceMs), mistakes: refused.message.split('\n') },
      alerts: await countAlerts(store.db, await alertsInReach(context)),
    }
  },
})
