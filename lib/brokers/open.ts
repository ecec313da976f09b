import { admits, kindOf, type Source, type SourceKind } from '../config/source.ts'
import { explain } from '../dead-letters/failure.ts'
import { nameOf, policyFor } from '../dead-letters/policy.ts'
import { dlqId } from '../ids.ts'
import type { Broker, BrokerKind } from './broker.ts'

// Loaded on first use, so that an install pays only for the clients of the brokers that it watches.
const KINDS: { [Kind in SourceKind]: () => Promise<BrokerKind<NonNullable<Source[Kind]>>> } = {
  kafka: async () => (await import('./kafka/index.ts')).kafka,
  rabbitmq: async () => (await import('./rabbitmq/index.ts')).rabbitmq,
}

async function kindFor(source: Source): Promise<{ kind: BrokerKind<unknown>; settings: unknown }> {
  const name = kindOf(source)
  return { kind: await KINDS[name](), settings: source[name] }
}

/** `marks` are what people have said is a DLQ, or is not, by DLQ id. */
export async function openBroker(source: Source, marks: Record<string, boolean> = {}): Promise<Broker> {
  const { kind, settings } = await kindFor(source)
  const { reader } = policyFor({ topic: '' }, source.deadLetters)
  return kind.open(settings, {
    admits: (names, inPart) => admits(source, names, inPart),
    isDlq: (address) => marks[dlqId(source.name, address)],
    groupOf: (dlq, message) => explain(message, { ...reader, dlq: nameOf(dlq) }).group,
  })
}

export async function withBroker<Result>(
  source: Source,
  use: (broker: Broker) => Promise<Result>,
  marks?: Record<string, boolean>,
): Promise<Result> {
  const broker = await openBroker(source, marks)
  try {
    return await use(broker)
  } finally {
    await broker.close()
  }
}

export async function settingsWithoutSecrets(source: Source): Promise<Record<string, unknown>> {
  const { kind, settings } = await kindFor(source)
  return kind.withoutSecrets(settings)
}
