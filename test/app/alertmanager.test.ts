import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import { freePort } from '../../dev/brokers/ports.ts'
import { findProgram, startDaemon } from '../../dev/brokers/processes.ts'
import { until } from '../../dev/until.ts'
import { renewLeases } from '../../lib/worker/deliver/channel.ts'
import { alertTimeline, CHECKOUT } from '../support/alerting.ts'
import { tempDir } from '../support/lagwise.ts'
import { startReceiver } from '../support/receivers.ts'

async function startAlertmanager(port: number, webhookUrl: string) {
  const program = findProgram('prometheus-alertmanager') ?? findProgram('alertmanager')
  if (!program) throw new Error('This suite needs Alertmanager (Debian: apt-get install prometheus-alertmanager)')
  const dir = tempDir()
  const route = { receiver: 'hook', group_by: ['...'], group_wait: '0s', group_interval: '1s' }
  writeFileSync(
    join(dir, 'config.yml'),
    stringify({ route, receivers: [{ name: 'hook', webhook_configs: [{ url: webhookUrl }] }] }),
  )
  const args = [
    `--config.file=${dir}/config.yml`,
    `--storage.path=${dir}`,
    `--web.listen-address=127.0.0.1:${port}`,
    '--cluster.listen-address=',
  ]
  const daemon = startDaemon(program, args, join(dir, 'log'))
  onTestFinished(() => daemon.end('SIGKILL'))
  const alerts = async (): Promise<any[]> => (await fetch(`http://127.0.0.1:${port}/api/v2/alerts`)).json()
  await daemon.waitUntil(() => alerts().then(Array.isArray, () => false))
  return alerts
}

test("Alertmanager takes a page, its renewal and its resolve, and passes on a body like the webhook's", async () => {
  const ports = [await freePort(), await freePort()] as const
  const downstream = await startReceiver()
  const first = await startAlertmanager(ports[0], downstream.url)
  const channels = [{ name: 'am', alertmanager: { urls: ports.map((port) => `http://127.0.0.1:${port}/`) } }]
  // Alertmanager keeps real time. The incident ends before the present, and its lease after it.
  const startAt = new Date(Date.now() - 14 * 60_000).toISOString()
  const t = await alertTimeline(
    { rules: [{ ...CHECKOUT, labels: { team: 'pay' } }], channels, alerting: { notify: { warning: [] } } },
    startAt,
  )
  const group = 'checkout "注文" {{x}}'
  await t.settle(group)
  t.capacity(20, group)
  await t.runUntil(() => t.heard().length > 0)

  const [ours] = t.hook.taken()
  const [held] = await first()
  expect(held).toMatchObject({ labels: ours.alerts[0].labels, status: { state: 'active' } })
  const theirs = await until(() => downstream.taken()[0])
  expect(Object.keys(ours)).toEqual(
    expect.arrayContaining(Object.keys(theirs).filter((key) => key !== 'notification_reason')),
  )
  expect(ours.alerts[0]).toEqual({ ...theirs.alerts[0], startsAt: expect.any(String), fingerprint: expect.any(String) })

  const second = await startAlertmanager(ports[1], downstream.url)
  await t.run(30)
  await renewLeases(t.worker(), 'am')
  expect(await second()).toMatchObject([{ fingerprint: held.fingerprint }])
  expect(Date.parse((await first())[0].endsAt)).toBe(Date.parse(held.endsAt) + 30_000)

  t.capacity(5000, group)
  await t.runUntil(() => t.heard().length > 1)
  await renewLeases(t.worker(), 'am')
  expect([await first(), await second()]).toEqual([[], []])
  await until(() => downstream.taken().some(({ status }) => status === 'resolved'))
})
