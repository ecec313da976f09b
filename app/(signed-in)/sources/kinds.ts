import type { ReactNode } from 'react'
import type { AddressPattern } from '@/lib/config/pattern.ts'
import type { SourceView } from '@/lib/services/sources/view.ts'
import { kafkaForm } from './kafka-fields.tsx'
import { rabbitmqForm } from './rabbitmq-fields.tsx'

/** All that the source pages know about one kind of broker. */
export interface KindForm {
  /** Where the source is, in a line. */
  address(stored: SourceView['settings']): string
  Fields(props: { stored?: SourceView['settings'] }): ReactNode
  /** The settings as typed. The server judges them. */
  read(data: FormData): unknown
  patternNames: (keyof AddressPattern)[]
}

export const KINDS: Record<SourceView['kind'], KindForm> = { kafka: kafkaForm, rabbitmq: rabbitmqForm }
