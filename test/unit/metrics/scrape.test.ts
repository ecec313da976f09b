import { expect, test } from 'vitest'
import { kafkaExporterFamilies } from '../../../lib/services/metrics/exporters.ts'
import { expose } from '../../../lib/services/metrics/exposition.ts'
import type { FlowRow } from '../../../lib/services/metrics/gather.ts'
import { watchedShop } from '../../support/metrics.ts'

const BILLING = 'source="events",group="billing",topic="orders"'
const seriesIn = (text: string) => text.split('\n').filter((line) => line && !line.startsWith('#'))

test("a flow's figures are those of the API, never is +Inf, and unknown is absent", async () => {
  const lagwise = await watchedShop()
  const series = seriesIn(await lagwise.scrape())
  const [billing] = (await lagwise.api('GET /flows', { q: 'billing' })).items
  expect(billing!.waitingSeconds).toBeCloseTo(120)
  expect(series).toEqual(
    expect.arrayContaining([
      `lagwise_flow_info{${BILLING},id="${billing!.id}",rule="all"} 1`,
      `lagwise_flow_backlog_messages{${BILLING}} 24000`,
      `lagwise_flow_waiting_seconds{${BILLING}} ${Number(billing!.waitingSeconds!.toFixed(3))}`,
      `lagwise_flow_drain_per_second{${BILLING}} 160`,
      `lagwise_flow_catch_up_seconds{${BILLING}} +Inf`,
      'lagwise_flow_backlog_messages{source="events",vhost="/",queue="emails"} 0',
      'lagwise_dlq_open_messages{source="events",vhost="/",queue="emails.dlq"} 7',
      'lagwise_source_up{source="events",kind="kafka"} 1',
    ]),
  )
  expect(series.filter((line) => line.startsWith('lagwise_flow_backlog_messages'))).toHaveLength(3)
  expect(series.filter((line) => /NaN|partition=|^kafka_|^forged/.test(line))).toEqual([])
})

test('a blind source has no figures, and says so', async () => {
  const lagwise = await watchedShop()
  await lagwise.poll(Date.now() + 1, { code: 'refused', message: 'Refused.', fix: 'Start it.' })
  const series = seriesIn(await lagwise.scrape('?include=partitions,kafka_exporter,kafka-lag-exporter'))
  expect(series).toContain('lagwise_source_up{source="events",kind="kafka"} 0')
  expect(series).toContain(`lagwise_flow_status{${BILLING},status="unknown",diagnosis="unknown"} 1`)
  const stillThere = /^(lagwise_flow_(info|status|sla_seconds)|kafka_consumergroup_poll_time_ms)\{/
  expect(
    series.filter((line) => /^(lagwise_(flow|partition|dlq)|kafka)_/.test(line) && !stillThere.test(line)),
  ).toEqual([])
})

test("partitions and the exporters' series come when asked for, and no sum leaves a partition out", async () => {
  const lagwise = await watchedShop()
  const series = seriesIn(await lagwise.scrape('?include=partitions&include=kafka_exporter&include=kafka-lag-exporter'))
  const billing = 'cluster_name="events",group="billing"'
  const owner = 'member_host="10.0.0.2",consumer_id="billing-2-def",client_id="billing-2"'
  expect(series).toEqual(
    expect.arrayContaining([
      `lagwise_partition_backlog_messages{${BILLING},partition="1"} 12000`,
      'kafka_consumergroup_lag{consumergroup="billing",topic="orders",partition="1"} 12000',
      'kafka_consumergroup_current_offset{consumergroup="billing",topic="orders",partition="1"} 48000',
      'kafka_consumergroup_lag_sum{consumergroup="billing",topic="orders"} 24000',
      'kafka_consumergroup_current_offset_sum{consumergroup="billing",topic="orders"} 96000',
      'kafka_consumergroup_members{consumergroup="billing"} 2',
      'kafka_topic_partition_current_offset{topic="orders",partition="1"} 60000',
      'kafka_topic_partitions{topic="orders"} 2',
      `kafka_consumergroup_group_lag_seconds{${billing},topic="orders",partition="1",${owner}} 120`,
      `kafka_consumergroup_group_max_lag{${billing}} 12000`,
      `kafka_consumergroup_group_sum_lag{${billing}} 24000`,
      'kafka_partition_earliest_offset{cluster_name="events",topic="orders",partition="0"} 0',
    ]),
  )
  expect(series.filter((line) => /^kafka\w+(_sum|_sum_lag|_max_lag)\{.*forged/.test(line))).toEqual([])
  const names = series.map((line) => line.slice(0, line.lastIndexOf(' ')))
  expect(new Set(names).size).toBe(names.length)
})

test("two clusters do not give kafka_exporter's series twice", () => {
  const address = { group: 'billing', topic: 'orders' }
  const rows = ['eu', 'us'].map((source) => ({ source, address, backlog: 5, members: [], partitions: [] }))
  expect(seriesIn([...expose(kafkaExporterFamilies(rows as unknown as FlowRow[]))].join(''))).toEqual([
    'kafka_consumergroup_lag_sum{source="eu",consumergroup="billing",topic="orders"} 5',
    'kafka_consumergroup_lag_sum{source="us",consumergroup="billing",topic="orders"} 5',
  ])
})

test('a misspelt parameter fails the scrape', async () => {
  const { get } = await watchedShop()
  const statuses = await Promise.all(['?include=partition', '?partitions=true', '?source=evnts'].map(get))
  expect(statuses.map(({ status }) => status)).toEqual([400, 400, 404])
})
