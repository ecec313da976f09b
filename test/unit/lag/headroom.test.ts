import { expect, test } from 'vitest'
import { logFlow, scriptedPolls } from '../../support/polling.ts'

/** Five minutes of flows, each on a topic of its own: [backlog at the start, arrivals, drain]. */
async function watched(flows: Record<string, [number, number, number]>) {
  const lagwise = await scriptedPolls()
  const startMs = Date.now() - 300_000
  for (let second = 0; second <= 300; second += 10) {
    const atMs = startMs + second * 1000
    await lagwise.poll(atMs, {
      flows: Object.entries(flows).map(([name, [backlog, arrivals, drain]]) =>
        logFlow(name, atMs, backlog + arrivals * second, drain * second, name),
      ),
    })
  }
  return lagwise
}

test('flows are ranked by headroom, and one that was never stretched is unproven rather than short', async () => {
  const { api } = await watched({
    quiet: [0, 0, 0],
    roomy: [900_000, 100, 1000],
    calm: [0, 100, 100],
    snug: [900_000, 100, 350],
    slow: [5000, 100, 50],
    behind: [900_000, 100, 200],
  })
  const { items, verdicts } = await api('GET /capacity', { factor: 3 })
  expect(items.map(({ name, verdict, headroom }) => [name.split(' ')[0], verdict, headroom])).toEqual([
    ['slow', 'short', expect.closeTo(0.5, 1)],
    ['behind', 'short', expect.closeTo(2, 1)],
    ['snug', 'tight', expect.closeTo(3.5, 1)],
    ['calm', 'unproven', 1],
    ['roomy', 'enough', expect.closeTo(10, 1)],
    ['quiet', 'no-traffic', null],
  ])
  expect(verdicts).toEqual({ short: 2, tight: 1, unproven: 1, unknown: 0, enough: 1, 'no-traffic': 1 })
  // 300 a second at 20 ms each, 70% busy.
  expect(items[0]!.plan).toMatchObject({ toHold: 9, cap: { by: 'partitions', limit: 1 } })

  const hotter = await api('GET /capacity', { factor: 3, utilisation: 0.9 })
  expect(hotter.items[0]!.plan).toMatchObject({ toHold: 7 })
  expect(hotter.verdicts).toMatchObject({ tight: 0, enough: 2 })
})

test('a blind source has no headroom to offer', async () => {
  const { api, poll } = await watched({ roomy: [900_000, 100, 1000] })
  await poll(Date.now(), { code: 'refused', message: 'Refused.', fix: 'Start it.' })
  const { items } = await api('GET /capacity', {})
  expect(items).toMatchObject([{ verdict: 'unknown', headroom: null, plan: { state: 'unknown' } }])
})
