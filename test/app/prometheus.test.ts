import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import dashboard from '../../deploy/grafana-dashboard.json' with { type: 'json' }
import { freePort } from '../../dev/brokers/ports.ts'
import { findProgram, startDaemon } from '../../dev/brokers/processes.ts'
import { until } from '../../dev/until.ts'
import { tempDir } from '../support/lagwise.ts'
import { HOSTILE, watchedShop } from '../support/metrics.ts'

const EVERYTHING = ['partitions', 'kafka_exporter', 'kafka-lag-exporter']

function program(name: string): string {
  const path = findProgram(name)
  if (!path) throw new Error(`This suite needs ${name} (Debian: apt-get install prometheus)`)
  return path
}

async function startPrometheus({ url, token }: { url: string; token: string }) {
  const dir = tempDir()
  const job = {
    job_name: 'lagwise',
    scrape_interval: '5s',
    authorization: { credentials: token },
    params: { include: EVERYTHING },
    static_configs: [{ targets: [new URL(url).host] }],
  }
  writeFileSync(join(dir, 'prometheus.yml'), stringify({ scrape_configs: [job] }))
  const address = `127.0.0.1:${await freePort()}`
  const flags = [
    `--config.file=${dir}/prometheus.yml`,
    `--storage.tsdb.path=${dir}/data`,
    `--web.listen-address=${address}`,
  ]
  const daemon = startDaemon(program('prometheus'), flags, join(dir, 'log'))
  onTestFinished(() => daemon.end('SIGKILL'))
  return async (query: string): Promise<{ metric: Record<string, string>; value: [number, string] }[]> => {
    const reply = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json()
    if (reply.status !== 'success') throw new Error(`${query}: ${reply.error}`)
    return reply.data.result
  }
}

test('promtool finds no fault with our own series', async () => {
  const input = await (await watchedShop()).scrape('?include=partitions')
  expect(input).toContain('lagwise_partition_waiting_seconds{')
  expect(spawnSync(program('promtool'), ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  })
})

test("Prometheus stores every series, and each of the dashboard's queries finds data", async () => {
  const lagwise = await watchedShop()
  const query = await startPrometheus(lagwise)
  await until(async () => (await query('up == 1')).length > 0)

  const written = (await lagwise.scrape(`?include=${EVERYTHING}`)).split('\n').filter((line) => /^\w/.test(line))
  expect(await query('{__name__=~"(lagwise|kafka|process)_.*"}')).toHaveLength(written.length)
  expect((await query('lagwise_flow_info')).map(({ metric }) => metric.group)).toContain(HOSTILE)
  expect(await query('lagwise_flow_breach_in_seconds < 3600')).toMatchObject([{ metric: { group: 'billing' } }])
  expect(await query('sum by (consumergroup) (kafka_consumergroup_lag) > 10000')).toMatchObject([
    { metric: { consumergroup: 'billing' }, value: [expect.anything(), '24000'] },
  ])

  const variables = dashboard.templating.list.flatMap(({ query }) => {
    const [, series, label] = /^label_values\((.*), (\w+)\)$/.exec(query) ?? []
    return series
      ? `label_replace(${series}, "found", "yes", "${label}", ".+") and on (found) label_replace(up, "found", "yes", "", "")`
      : []
  })
  const panels = dashboard.panels.flatMap(({ targets }) => targets.map(({ expr }) => expr))
  expect(variables).toHaveLength(3)
  for (const expression of [...variables, ...panels]) {
    expect(await query(expression.replace(/\$(source|group|queue)/g, '.*')), expression).not.toEqual([])
  }
})
