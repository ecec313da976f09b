import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_BATCH, withBatches } from '../../../lib/brokers/rabbitmq/letters/batches.ts'

const BATCHES = 7
const STEPS = ['publish', 'confirm', 'store', 'secure', 'ack', 'acked', 'done']

/** Runs the batches with every wait answered in the scheduler's order, and gives what happened, as "step batch". */
async function history(scheduler: fc.Scheduler, failing: string | null) {
  const log: string[] = []
  const step = async (name: string) => {
    await scheduler.schedule(Promise.resolve())
    if (name === failing) throw new Error(name)
    log.push(name)
  }
  let lastAcked = -1
  const intake = {
    ack([tag = -1]: number[]) {
      if (tag >= 0) log.push(`ack ${tag}`)
      lastAcked = tag
    },
    ready: () => step(`acked ${lastAcked}`),
  }
  const visitor = {
    async act(claimed: { tag: number }[]) {
      const { tag } = claimed[0]!
      log.push(`publish ${tag}`)
      await step(`confirm ${tag}`)
      return { leaving: claimed, beforeAck: () => step(`store ${tag}`), afterAck: () => step(`done ${tag}`) }
    },
    rest: async () => void log.push('rest'),
  }
  const walk: any = { intake, visitor, signal: new AbortController().signal }
  const ran = withBatches(walk, async (batches) => {
    for (let tag = 0; tag < BATCHES; tag++) {
      batches.start([{ tag } as any], (safe) => step(`secure ${tag}`).then(() => ({ safe })))
      // As a rotation does, which starts two from one take.
      if (tag % 2) await batches.mayStart()
    }
  })
  const error = await scheduler.waitFor(ran.catch((error: Error) => error.message))
  return { log, error }
}

function mostUnacknowledged(log: string[]) {
  let [out, most] = [0, 0]
  for (const entry of log) {
    out += Number(entry.startsWith('publish')) - Number(entry.startsWith('acked'))
    most = Math.max(most, out)
  }
  return most * MAX_BATCH
}

test('in any timing, batches keep their order and at most 500 messages are sent and not acknowledged', async () => {
  const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
    const { log, error } = await history(scheduler, null)
    const tags = [...Array(BATCHES).keys()]
    expect([error, log.at(-1), mostUnacknowledged(log)]).toEqual([undefined, 'rest', 500])
    for (const tag of tags)
      expect(log.filter((entry) => entry.endsWith(` ${tag}`))).toEqual(STEPS.map((name) => `${name} ${tag}`))
    for (const name of ['publish', 'store', 'ack', 'done']) {
      expect(log.filter((entry) => entry.startsWith(`${name} `))).toEqual(tags.map((tag) => `${name} ${tag}`))
    }
  })
  await fc.assert(property, { seed: 1 })
})

test.for(['confirm 2', 'store 2', 'secure 2'])(
  'when %s fails, that batch is not acknowledged and those read ahead are not sent',
  async (failing) => {
    const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
      const { log, error } = await history(scheduler, failing)
      expect([error, log.at(-1)]).toEqual([failing, 'rest'])
      expect(log.filter((entry) => ['ack 2', 'done 2', 'publish 4', 'publish 5'].includes(entry))).toEqual([])
    })
    await fc.assert(property, { seed: 1 })
  },
)
