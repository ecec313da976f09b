import { hash } from 'node:crypto'
import type { DlqAddress } from './dead-letters/message.ts'
import type { FlowAddress } from './lag/sample.ts'

/** Ids come from names, so a link stays good across restarts and installs, and is safe in any URL. */
function idOf(...names: string[]): string {
  return hash('sha256', JSON.stringify(names)).slice(0, 16)
}

export function flowId(source: string, address: FlowAddress): string {
  return 'topic' in address
    ? idOf('log', source, address.group, address.topic)
    : idOf('queue', source, address.vhost, address.queue)
}

export function dlqId(source: string, address: DlqAddress): string {
  return 'topic' in address ? idOf('dlt', source, address.topic) : idOf('dlq', source, address.vhost, address.queue)
}
