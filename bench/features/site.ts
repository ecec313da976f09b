import { randomBytes } from 'node:crypto'
import { until } from '../../dev/until.ts'
import type { TrackedAlert } from '../../lib/alerts/tracked.ts'
import { DAY_MS } from '../../lib/history/days.ts'
import { readOpenAlerts, writeAlertPlan } from '../../lib/store/alerts/alerts.ts'
import { insertRows } from '../../lib/store/database/bulk.ts'
import { HISTORY_DAYS } from '../../lib/store/history.ts'
import { tempStore } from '../../test/support/lagwise.ts'
import { databaseUrlFor } from '../../test/support/postgres.ts'
import { type FleetServer, startFleetServer } from '../pages/server.ts'
import { type Contest, dlqNamed } from '../redrive/contest.ts'
import type { KafkaContest } from '../redrive/kafka.ts'

/** How much there is of everything, for each flow. */
export const PER_FLOW = {
  rules: 0.02,
  people: 0.05,
  pastAlerts: 5,
  auditRows: 10,
  kafkaLetters: 10,
  rabbitmqLetters: 2,
  skipped: 0.1,
}

export interface Dlq {
  id: string
  name: string
  target: string
  letters: number
}

type Dlqs = Record<'kafka' | 'rabbitmq', Dlq>

/** A running Lagwise with a past, and two full DLQs on each broker. */
export interface Site extends FleetServer, Dlqs {
  flows: number
  databaseUrl: string | undefined
  toDiscard: Dlqs
  /** Gives the id of a flow that is stuck at the start of this Kafka topic. */
  stall(topic: string): Promise<string>
}

export async function buildSite(flows: number, contests: { kafka: KafkaContest; rabbitmq: Contest }): Promise<Site> {
  const server = await startFleetServer({ flows, sources: [contests.kafka.source, contests.rabbitmq.source] })
  const rules = Array.from({ length: flows * PER_FLOW.rules }, (_, index) => ({
    name: `team-${index}`,
    match: { group: `service-${20 + index}-*` },
    sla: '10m',
    owner: `team-${index}`,
  }))
  await server.api('POST /rule-batches', { rules })
  for (let index = 0; index < flows * PER_FLOW.people; index++) {
    const grants = [{ role: 'operator' as const, match: { group: `service-${index}-*` } }]
    await server.api('POST /users', { email: `team-${index}@example.com`, grants })
    await server.api('POST /tokens', { name: `team-${index}`, grants })
  }
  await storePast(server, flows)

  async function fill(contest: Contest, letters: number): Promise<Dlq> {
    const { dlq, target } = await contest.fill(letters)
    return { id: await dlqNamed(server.api, dlq), name: dlq, target, letters }
  }
  const fillBoth = async (): Promise<Dlqs> => ({
    kafka: await fill(contests.kafka, flows * PER_FLOW.kafkaLetters),
    rabbitmq: await fill(contests.rabbitmq, flows * PER_FLOW.rabbitmqLetters),
  })
  return {
    ...server,
    ...(await fillBoth()),
    toDiscard: await fillBoth(),
    flows,
    databaseUrl: await databaseUrlFor(server.dataDir),
    async stall(topic) {
      await contests.kafka.stall(topic)
      return until(async () => (await server.api('GET /flows', { group: topic })).items[0]?.id)
    },
  }
}

/** Resolved alerts are copies of a real one, spread over the flows and the days. */
async function storePast(server: FleetServer, flows: number): Promise<void> {
  const store = await tempStore(server.dataDir)
  const isLasting = ({ subject, alert }: TrackedAlert): boolean =>
    subject.id === server.idOf('long') && alert.severity === 'critical' && alert.state === 'firing'
  const real = await until(async () => (await readOpenAlerts(store.db)).find(isLasting))
  const subjects = (await server.api('GET /flows', { limit: 1000 })).items.map(({ id }) => id)
  const agoMs = (index: number, count: number): number => Date.now() - (1 - index / count) * (HISTORY_DAYS - 1) * DAY_MS

  const count = flows * PER_FLOW.pastAlerts
  const alerts = Array.from({ length: count }, (_, index): TrackedAlert => {
    const sinceMs = agoMs(index, count) - 600_000
    return {
      ...real,
      id: randomBytes(12).toString('hex'),
      threadId: null,
      subject: { ...real.subject, id: subjects[index % subjects.length] ?? '' },
      alert: { ...real.alert, state: 'resolved', sinceMs, firedAtMs: sinceMs, resolvedAtMs: sinceMs + 600_000 },
    }
  })
  const audit = Array.from({ length: flows * PER_FLOW.auditRows }, (_, index) => ({
    atMs: agoMs(index, flows * PER_FLOW.auditRows),
    actor: `token:team-${index % 30}`,
    action: ['dlq.view', 'alert.acknowledge', 'silence.create'][index % 3] ?? '',
    subject: `service-${index % flows}`,
    detail: '{}',
  }))
  await store.write(async (tx) => {
    await writeAlertPlan(tx, { alerts, droppedAlertIds: [], threads: [], notices: [], standings: new Map() })
    await insertRows(tx, 'AuditEntry', audit)
  })
  await store.close()
}
