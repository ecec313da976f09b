import { expect, test } from 'vitest'
import { planFlow } from '../../../lib/lag/capacity.ts'
import { project } from '../../../lib/lag/projection.ts'
import { workspace } from '../../support/rabbitmq.ts'
import { figure, traffic, watcher } from '../../support/rabbitmq-traffic.ts'

test('200 a second against one 50 ms consumer grows by 180 a second, and scaled as advised it clears as forecast', async () => {
  const w = await workspace()
  await w.declare('orders')
  const app = traffic(w, 'orders')
  const { watch } = watcher(w.adapter, 300)
  await app.consume(20)
  app.produce(200)

  const behind = (await watch(60)).orders!
  expect(behind.diagnosis.code).toBe('under-capacity')
  const growth = figure(behind, 'arrivalsPerSecond') - figure(behind, 'drainPerSecond')
  expect(growth).toBeGreaterThan(170)
  expect(growth).toBeLessThan(190)
  expect(figure(behind, 'catchUpSeconds')).toBe(Infinity)

  const plan = planFlow(behind)
  if (plan.state !== 'known') throw new Error(plan.reason)
  expect(plan.advised).toBe(15)
  const whatIf = project(behind, { consumers: plan.advised, horizonSeconds: 180 })
  const forecastSeconds = whatIf.find((point) => point.backlog < 1)!.inSeconds
  for (let added = 1; added < plan.advised; added++) await app.consume(20)

  const scaledMs = Date.now()
  const elapsed = () => (Date.now() - scaledMs) / 1000
  let live: number | undefined
  await watch(300, ({ orders }) => {
    if (elapsed() > 45) live ??= elapsed() + figure(orders, 'catchUpSeconds')
    return app.waitingSeconds() < 0.5
  })
  const realSeconds = elapsed()
  console.info(`Grew by ${growth.toFixed(0)}/s. Cleared in ${realSeconds} s; forecast ${forecastSeconds}, then ${live}`)
  expect(Math.abs(realSeconds / forecastSeconds - 1)).toBeLessThan(0.15)
  expect(Math.abs(realSeconds / live! - 1)).toBeLessThan(0.15)
})
