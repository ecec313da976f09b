import type { FormField } from '../../brokers/form.ts'
import { BROKERS } from '../../brokers/index.ts'
import { kindOf, SOURCE_KINDS, type Source, type SourceKind } from '../../config/source.ts'
import type { DlqAddress } from '../../dead-letters/message.ts'

/** What every page is told of each kind of broker. */
export type Brokers = Record<SourceKind, Pick<(typeof BROKERS)[SourceKind], 'label' | 'shape' | 'addressKey'>>

export type BrokerForms = Record<SourceKind, FormField[]>

/** Plain values, since a page that imported the kinds would carry their schemas and clients. */
export function brokersForPages(): { brokers: Brokers; brokerForms: BrokerForms } {
  const kinds = Object.entries(BROKERS)
  return {
    brokers: Object.fromEntries(
      kinds.map(([kind, { label, shape, addressKey }]) => [kind, { label, shape, addressKey }]),
    ) as Brokers,
    brokerForms: Object.fromEntries(kinds.map(([kind, { form }]) => [kind, form])) as BrokerForms,
  }
}

export type KindAt = (source: string, address: DlqAddress) => SourceKind

/**
 * Tells the kind of broker that a flow or DLQ is on, which a snapshot does not hold. One that outlives its source, or
 * its source's change to a kind of the other shape, goes by its own shape.
 */
export function kindsAmong(sources: Source[]): KindAt {
  const declared = new Map(sources.map((source) => [source.name, kindOf(source)]))
  return (source, address) => {
    const shape = 'topic' in address ? 'log' : 'queue'
    return [declared.get(source), ...SOURCE_KINDS].find((kind) => kind && BROKERS[kind].shape === shape) as SourceKind
  }
}
