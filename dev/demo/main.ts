// `npm run demo`: both brokers, a small shop that uses them, and Lagwise watching it.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { BrokerUnavailableError, provideKafka, provideRabbitmq } from '../brokers/index.ts'
import { freePort, isFree, LOOPBACK } from '../brokers/ports.ts'
import { interrupted, makeTempDir, startChild } from '../brokers/processes.ts'
import { startOnCall } from './on-call.ts'
import { startWorkload } from './workload.ts'

const ROOT = join(import.meta.dirname, '..', '..')

function giveUp(reason: string): never {
  console.error(reason)
  process.exit(1)
}

const port = Number(process.env.LAGWISE_PORT || process.env.PORT || 3000)
if (!Number.isInteger(port) || port < 1 || port > 65_535) giveUp('LAGWISE_PORT (or PORT) must be from 1 to 65535.')
if (!(await isFree(port))) giveUp(`Port ${port} is in use. Choose another with LAGWISE_PORT.`)

const build = spawnSync(process.execPath, [join(ROOT, 'scripts/prepare.mjs')], { cwd: ROOT, stdio: 'inherit' })
if (build.status !== 0) giveUp('Lagwise could not be built.')

console.log('Starting Kafka and RabbitMQ')
const [kafka, rabbitmq] = await Promise.all([provideKafka(), provideRabbitmq()]).catch((error: Error) => {
  if (error instanceof BrokerUnavailableError) giveUp(error.message)
  throw error
})
const onCallPort = await freePort()
const onCall = await startOnCall(LOOPBACK, onCallPort)
const workload = await startWorkload({ kafkaBrokers: kafka.brokers, rabbitmq })

const data = makeTempDir('lagwise-demo-')
const config = join(import.meta.dirname, 'lagwise.yaml')
const lagwise = startChild(
  process.execPath,
  [join(ROOT, 'dist/lagwise.js'), 'serve', '--config', config, '--data-dir', data.path, '--port', String(port)],
  {
    ...process.env,
    DEMO_PUBLIC_URL: `http://${LOOPBACK}:${port}`,
    DEMO_ON_CALL_URL: `http://${LOOPBACK}:${onCallPort}`,
    DEMO_KAFKA_BROKER: kafka.brokers[0],
    DEMO_RABBITMQ_MANAGEMENT_URL: rabbitmq.managementUrl,
    DEMO_RABBITMQ_AMQP_URL: rabbitmq.amqpUrl,
    DEMO_RABBITMQ_USERNAME: rabbitmq.username,
    DEMO_RABBITMQ_PASSWORD: rabbitmq.password,
  },
  'inherit',
)
console.log('Open the link that Lagwise prints. docs/demo.md says what to look for; Ctrl-C stops everything.')

const unexpectedEnd = await Promise.race([interrupted(), lagwise.ended])
if (unexpectedEnd) {
  console.error(`Lagwise ${unexpectedEnd}.`)
  process.exitCode = 1
}
await Promise.all([lagwise.end('SIGTERM'), workload.stop()])
onCall.close()
await Promise.all([kafka.stop(), rabbitmq.stop(), data.remove()])
