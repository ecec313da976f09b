import { expect, test } from 'vitest'
import { createMemory, read } from '../../../lib/lag/engine.ts'

test.for([1, 500])('%i messages wait in a queue whose last acks were counted before its depth fell', (count) => {
  const memory = createMemory()
  let atMs = 0
  function hold(polls: number, ready: number, published: number, completed: number) {
    const counts = { ready: ready * count, unacked: 0, published: published * count, completed: completed * count }
    const poll = () => {
      atMs += 2000
      return read(memory, 'orders', { kind: 'queue', atMs, consumers: 0, ...counts }, { slaSeconds: 20 })
    }
    return Array.from({ length: polls }, poll).at(-1)!
  }
  hold(10, 1, 1, 0)
  hold(2, 1, 1, 1)
  hold(60, 0, 1, 1)
  hold(3, 0, 2, 1)
  const { figures, status } = hold(30, 1, 2, 1)
  expect(figures.waitingSeconds).toMatchObject({ state: 'known', value: expect.closeTo(62, -1) })
  expect(status).toBe('late')
})
