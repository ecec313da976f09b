import { connect } from 'amqplib'
import { expect, onTestFinished, test } from 'vitest'
import { startRabbitmqCluster } from '../../../dev/brokers/rabbitmq.ts'
import { amqpUrlOf } from '../../../dev/brokers/vhosts.ts'
import { bodiesOf, manage, numbered, openAdapter, QUORUM, workspace } from '../../support/rabbitmq.ts'
import { figure, watcher } from '../../support/rabbitmq-traffic.ts'

test('with a node down, its own queues are unknown, and all else goes on through the other nodes', async () => {
  const { nodes, stop } = await startRabbitmqCluster(3)
  onTestFinished(stop)
  const [survivor, doomed] = [nodes[0]!, nodes[2]!]
  expect(await manage(survivor, 'GET', ['nodes'])).toHaveLength(3)
  const w = await workspace(survivor)
  const connection = (await connect(amqpUrlOf(doomed, w.vhost))).on('error', () => {})
  const there = await connection.createConfirmChannel()
  const queues = { local: {}, 'local.dlq': {}, replicated: QUORUM, 'replicated.dlq': QUORUM }
  for (const [queue, args] of Object.entries(queues)) {
    await there.assertQueue(queue, { arguments: args })
    for (const body of numbered(40)) there.sendToQueue(queue, Buffer.from(body), { persistent: true })
  }
  await there.waitForConfirms()
  await w.declare('elsewhere', {}, numbered(10))

  const order = nodes.toReversed()
  const urls = { managementUrl: order.map((node) => node.managementUrl), amqpUrl: order.map((node) => node.amqpUrl) }
  const adapter = openAdapter({ ...survivor, ...urls }, w.vhost)
  const { poll, watch } = watcher(adapter, 600)
  async function backlogs() {
    const readings = await poll()
    return ['local', 'replicated', 'elsewhere'].map((queue) => figure(readings[queue], 'backlog'))
  }
  await expect.poll(() => backlogs()).toEqual([40, 40, 10])
  const before = figure((await watch(20)).replicated, 'waitingSeconds')

  await doomed.kill()
  await watch(25, (readings) => {
    // Never empty, not even while the others notice and elect a leader.
    for (const queue of ['local', 'replicated'])
      expect([40, Number.NaN]).toContainEqual(figure(readings[queue], 'backlog'))
  })
  await expect.poll(() => backlogs()).toEqual([Number.NaN, 40, 10])
  const { local, replicated } = await poll()
  expect(local).toMatchObject({ status: 'unknown', diagnosis: { summary: expect.stringContaining('down') } })
  // Its counters went with the node, which is no sign that anything was consumed.
  expect(replicated?.diagnosis.code).toBe('no-consumers')
  expect(figure(replicated, 'waitingSeconds')).toBeGreaterThan(before + 20)

  const consent = { allowRotation: true }
  await expect(w.scan('local.dlq', consent, adapter)).rejects.toThrow('is down')
  const { letters } = await w.scan('replicated.dlq', consent, adapter)
  expect(bodiesOf(letters)).toEqual(numbered(40))
  const toDownQueue = w.job('replicated.dlq', letters, 'local')
  await toDownQueue.run(consent, adapter)
  expect(toDownQueue.tally()).toEqual({ failed: 40 })
  await w.job('replicated.dlq', letters, 'replicated').run(consent, adapter)

  await doomed.start()
  await expect.poll(() => backlogs()).toEqual([40, 80, 10])

  await Promise.all([nodes[1]!.kill(), doomed.kill()])
  await expect.poll(() => backlogs(), { timeout: 120_000 }).toEqual([Number.NaN, Number.NaN, 10])
  // So that the vhost can be removed.
  await Promise.all([nodes[1]!.start(), doomed.start()])
})
