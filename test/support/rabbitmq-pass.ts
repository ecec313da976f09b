// Re-drives letters from `dead` to `work` in a process of its own, which dies at the step that it is told to.
import { appendFileSync, readFileSync } from 'node:fs'
import { openRabbitmq } from '../../lib/brokers/rabbitmq/open.ts'
import { rabbitmqSettings } from '../../lib/brokers/rabbitmq/settings.ts'

const { settings, vhost, pending, outcomesFile, dieAt } = JSON.parse(readFileSync(0, 'utf8'))
let steps = 0

function step() {
  if (++steps === dieAt) process.kill(process.pid, 'SIGKILL')
}

const broker = openRabbitmq(rabbitmqSettings.parse(settings), { admits: () => true })
await broker.deadLetters.redrive(
  { vhost, queue: 'dead' },
  {
    jobId: 'job',
    allowRotation: true,
    signal: new AbortController().signal,
    async *pending() {
      yield pending
    },
    async allowance() {
      step()
      return 40
    },
    prepare: ({ message }) => ({ target: { vhost, queue: 'work' }, message }),
    async record(outcomes) {
      step()
      appendFileSync(outcomesFile, `${JSON.stringify(outcomes)}\n`)
      step()
    },
  },
)
await broker.close()
