import { z } from 'zod'
import { type Silence, silenceCovers, silenceMatches } from '../../alerts/mute.ts'
import { flowSubject } from '../../alerts/tracked.ts'
import { list } from '../../config/fields.ts'
import { silenceMatch } from '../../config/silence.ts'
import { readOpenAlerts } from '../../store/alerts/alerts.ts'
import { readSilences } from '../../store/alerts/silences.ts'
import { presentAlerts } from '../alerts/present.ts'
import { concerns } from '../alerts/reach.ts'
import { alertView } from '../alerts/view.ts'
import { pageOf, paginate, paging } from '../page.ts'
import { defineService, timeOf } from '../service.ts'
import { silencesInReach } from './reach.ts'
import { type SilenceView, silenceView } from './view.ts'

export function presentSilence({ startsAtMs, endsAtMs, ...rest }: Silence, nowMs: number): SilenceView {
  const state = endsAtMs <= nowMs ? 'ended' : startsAtMs > nowMs ? 'scheduled' : 'active'
  return { ...rest, startsAt: timeOf(startsAtMs), endsAt: timeOf(endsAtMs), state }
}

export const listSilences = defineService({
  summary: 'List silences, the one that ends last first',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ ...paging, state: list(silenceView.shape.state).optional() }),
  output: pageOf(silenceView),
  async run(context, input) {
    const inReach = await silencesInReach(context)
    const all = (await readSilences(context.store.db))
      .filter(({ match }) => inReach(match))
      .map((silence) => presentSilence(silence, context.nowMs))
    const wanted = all.filter(({ state }) => !input.state?.length || input.state.includes(state))
    return paginate(wanted, input, (view) => view)
  },
})

export const previewSilence = defineService({
  summary: 'The unresolved alerts that a silence would mute, and how many flows it reaches',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({ ...paging, match: silenceMatch }),
  output: pageOf(alertView).extend({ flows: z.number() }),
  async run(context, input) {
    const alerts = (await readOpenAlerts(context.store.db)).filter(
      (alert) => silenceMatches(input.match, alert) && concerns(context.scope, alert),
    )
    const page = paginate(alerts, input, (alert) => alert)
    const flows = (await context.snapshots.all()).flatMap(({ head }) =>
      head.flows.filter((flow) => silenceCovers(input.match, flowSubject(head.source, flow), flow.rule)),
    )
    return { ...page, items: await presentAlerts(context, page.items), flows: flows.length }
  },
})
