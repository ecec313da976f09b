// `npm run brokers`: one Kafka and one RabbitMQ to keep running between test runs.
import { kafkaVariables, rabbitmqVariables } from './environment.ts'
import { startKafka } from './kafka.ts'
import { interrupted, shellQuote } from './processes.ts'
import { startRabbitmq } from './rabbitmq.ts'

const [kafka, rabbitmq] = await Promise.all([startKafka({ heapMb: 1536 }), startRabbitmq()])

for (const [name, value] of Object.entries({ ...kafkaVariables(kafka.brokers), ...rabbitmqVariables(rabbitmq) })) {
  console.log(`export ${name}=${shellQuote(value)}`)
}
console.error('Paste those lines into the shell that runs the tests. Ctrl-C stops both brokers and removes their data.')

await interrupted()
await Promise.all([kafka.stop(), rabbitmq.stop()])
