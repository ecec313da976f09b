import { expect, test } from 'vitest'
import { ChangeFinder } from '../../../lib/lag/changes.ts'
import type { Sample } from '../../../lib/lag/sample.ts'
import { at, log, queue } from './drive.ts'

function findChanges(samples: Sample[], holeMs = Infinity) {
  const finder = new ChangeFinder(holeMs)
  for (const sample of samples) finder.add(sample)
  return finder.changes
}

test('a change across a hole is left out', () => {
  const samples = [log(0, [[9, 9]], { consumers: 1 }), log(600, [[9, 2]], { consumers: 2 })]
  expect(findChanges(samples, 601_000).map(({ kind }) => kind)).toEqual(['reset', 'scaled'])
  expect(findChanges(samples, 600_000)).toEqual([])
})

test('scaling is marked where the count settles, and a rebalance once', () => {
  const states: [number, string][] = [
    [2, 'Stable'],
    [0, 'PreparingRebalance'],
    [3, 'CompletingRebalance'],
    [4, 'Stable'],
  ]
  const samples = states.map(([consumers, groupState], poll) => log(poll * 10, [[9, 9]], { consumers, groupState }))
  expect(findChanges(samples)).toEqual([
    { atMs: at(10), kind: 'rebalance', summary: 'The group began to rebalance' },
    { atMs: at(30), kind: 'scaled', summary: 'Consumers went from 2 to 4' },
  ])
})

test('a poll that could not count the consumers is no change', () => {
  const samples = [
    queue(0, 0, 0, 0, { consumers: 2 }),
    queue(10, 0, 0, 0, { consumers: null }),
    queue(20, 0, 0, 0, { consumers: 0, problem: 'The node is down' }),
    queue(30, 0, 0, 0, { consumers: 2 }),
  ]
  expect(findChanges(samples)).toEqual([])
})

test('a commit that moves back is a reset, unless the topic is a new one or the commit unknown', () => {
  const samples = [
    log(0, [[900, 800]]),
    log(10, [[900, 100]]),
    log(20, [[5, 5]], { logId: 'recreated' }),
    log(30, [[5, null]], { logId: 'recreated' }),
  ]
  expect(findChanges(samples)).toEqual([{ atMs: at(10), kind: 'reset', summary: 'Offsets moved back on 1 partition' }])
})
