import { admits, kindOf, type Source, type SourceKind } from '../config/source.ts'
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

export async function openBroker(source: Source): Promise<Broker> {
  const { kind, settings } = await kindFor(source)
  return kind.open(settings, { admits: (address) => admits(source, address) })
}

export async function withBroker<Result>(source: Source, use: (broker: Broker) => Promise<Result>): Promise<Result> {
  const broker = await openBroker(source)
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
