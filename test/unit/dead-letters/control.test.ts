import { expect, onTestFinished, test } from 'vitest'
import { newOrder } from '../../../lib/dead-letters/job.ts'
import { dlqId } from '../../../lib/ids.ts'
import { createJob, type Job, updateJob } from '../../../lib/store/dead-letters/jobs.ts'
import { writeMark } from '../../../lib/store/dead-letters/marks.ts'
import { startInProcess } from '../../support/lagwise.ts'

const address = { topic: 'failed-orders' }

/** A re-drive at 500 a second, which no worker moves on. */
async function running(change: Partial<Job> = {}) {
  const lagwise = await startInProcess({ worker: false })
  onTestFinished(() => lagwise.stop())
  const order = newOrder({ source: 'events', address, allowRotation: false, ratePerSecond: 500 })
  const job = await lagwise.store.write(async (tx) => {
    const made = { dlqId: dlqId('events', address), order, createdBy: 'admin', createdAtMs: 0 }
    const job = await createJob(tx, { ...made, kind: 'redrive', state: 'running', total: 1000 })
    await updateJob(tx, job.id, change)
    return job
  })
  return { ...lagwise, job }
}

test.each([
  ['start', null],
  ['resume', null],
  ['resume', 'paused'],
] as const)('%s refuses a pace that the running job would not take up (stopping: %s)', async (verb, stopping) => {
  const { api, job } = await running({ stopping })
  const ask = (ratePerSecond: number) => api(`POST /jobs/{id}/${verb}`, { id: job.id, ratePerSecond })
  await expect(ask(5)).rejects.toThrow('keeps its pace')
  expect(await api('GET /jobs/{id}', { id: job.id })).toMatchObject({ stopping })
  expect(await ask(500)).toMatchObject({ state: 'running', stopping: null, ratePerSecond: 500 })
})

test('a DLQ that was added cannot be taken away from under its job', async () => {
  const { api, store, job } = await running()
  await store.write((tx) => writeMark(tx, { dlqId: job.dlqId, source: 'events', address, isDlq: true }))
  await expect(api('DELETE /dlq-marks/{id}', { id: job.dlqId })).rejects.toThrow('A job is at work')
})
