import type { z } from 'zod'
import { admits, kindOf, type Source } from '../config/source.ts'
import { explain } from '../dead-letters/failure.ts'
import { nameOf, policyFor } from '../dead-letters/policy.ts'
import { dlqId } from '../ids.ts'
import type { Broker, BrokerKind } from './broker.ts'
import { BROKERS } from './index.ts'

/** The kind that judged a source's settings is the one that is given them. */
function kindFor(source: Source): { kind: Omit<BrokerKind<z.ZodType>, 'addressKey'>; settings: unknown } {
  const name = kindOf(source)
  return { kind: BROKERS[name], settings: source[name] }
}

/** `marks` are what people have said is a DLQ, or is not, by DLQ id. */
export function openBroker(source: Source, marks: Record<string, boolean> = {}): Promise<Broker> {
  const { kind, settings } = kindFor(source)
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

export function settingsWithoutSecrets(source: Source): Record<string, unknown> {
  const { kind, settings } = kindFor(source)
  return kind.withoutSecrets(settings)
}
