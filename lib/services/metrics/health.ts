import packageJson from '../../../package.json' with { type: 'json' }
import { countAlerts } from '../../store/alerts/alerts.ts'
import { oldestUnsentAtMs } from '../../store/alerts/outbox.ts'
import { readConfigProblem } from '../../store/config-problem.ts'
import { listDeclared } from '../../store/declarations.ts'
import { alertsInReach } from '../alerts/reach.ts'
import type { Context } from '../service.ts'
import type { SourceView } from '../sources/view.ts'
import { type Family, family, labelsOf, single, type Value } from './exposition.ts'

export function sourceFamilies(views: SourceView[]): Family[] {
  const sources = views.map((view) => ({ ...view, labels: labelsOf({ source: view.name, kind: view.kind }) }))
  const seeing = sources.filter(({ status }) => status === 'ok' || status === 'partial')
  const seconds = (time: string | null | undefined): Value => (time ? Date.parse(time) / 1000 : null)
  return [
    family('lagwise_source_up', 'Whether the source can be seen now.', sources, (row) => Number(seeing.includes(row))),
    family('lagwise_source_warnings', 'Problems that limit the view of it.', seeing, (row) => row.warnings.length),
    family('lagwise_source_flows', 'Flows found.', seeing, (row) => row.flows),
    family('lagwise_source_last_seen_timestamp_seconds', 'The last poll that saw it.', sources, (row) =>
      seconds(row.lastSeenAt),
    ),
    family('lagwise_poll_timestamp_seconds', 'The last poll, blind or not.', sources, (row) =>
      seconds(row.lastPoll?.at),
    ),
    family('lagwise_poll_duration_seconds', 'How long the last poll took.', sources, ({ lastPoll }) =>
      lastPoll ? lastPoll.durationMs / 1000 : null,
    ),
    family('lagwise_poll_requests', 'Broker requests in the last poll.', seeing, (row) => row.lastPoll?.requests),
  ]
}

export async function healthFamilies(context: Context): Promise<Family[]> {
  const { store, nowMs } = context
  const alerts = await countAlerts(store.db, await alertsInReach(context))
  const severities = (['critical', 'warning'] as const).map((severity) => ({
    severity,
    labels: labelsOf({ severity }),
  }))
  const channels = (await listDeclared(store, 'channel')).map(({ name }) => ({
    failing: alerts.failingChannels.includes(name),
    labels: labelsOf({ channel: name }),
  }))
  const unsentSeconds = Math.max(0, nowMs - ((await oldestUnsentAtMs(store.db)) ?? nowMs)) / 1000
  const refused = (await readConfigProblem(store.db)) !== null
  const { user, system } = process.cpuUsage()
  return [
    family('lagwise_alerts_firing', 'Alerts that are firing and not muted.', severities, (row) => alerts[row.severity]),
    family('lagwise_channel_failing', 'Whether its last delivery failed.', channels, (row) => Number(row.failing)),
    single('lagwise_outbox_waiting_seconds', 'How long the oldest unsent notification has waited.', unsentSeconds),
    single('lagwise_config_reload_failed', 'Whether the last change to the config file was refused.', Number(refused)),
    single('lagwise_build_info', 'The version of Lagwise.', 1, labelsOf({ version: packageJson.version })),
    single('process_cpu_seconds_total', 'CPU time used by this process.', (user + system) / 1e6),
    single('process_resident_memory_bytes', 'Memory held by this process.', process.memoryUsage.rss()),
    single('process_start_time_seconds', 'When this process started.', performance.timeOrigin / 1000),
  ]
}
