// The shop and its pager alone, against brokers that are already running. docker-compose.yml runs this.
import { interrupted } from '../brokers/processes.ts'
import { startOnCall } from './on-call.ts'
import { startWorkload } from './workload.ts'

function required(name: string): string {
  const value = process.env[name]
  if (!value) throw new Error(`${name} is not set`)
  return value
}

// Listens on the name by which Lagwise calls it, so never on more than that one interface.
const onCallUrl = new URL(required('DEMO_ON_CALL_URL'))
const onCall = await startOnCall(onCallUrl.hostname, Number(onCallUrl.port))
const workload = await startWorkload({
  kafkaBrokers: [required('DEMO_KAFKA_BROKER')],
  rabbitmq: {
    managementUrl: required('DEMO_RABBITMQ_MANAGEMENT_URL'),
    amqpUrl: required('DEMO_RABBITMQ_AMQP_URL'),
    username: required('DEMO_RABBITMQ_USERNAME'),
    password: required('DEMO_RABBITMQ_PASSWORD'),
  },
})

await interrupted()
await workload.stop()
onCall.close()
