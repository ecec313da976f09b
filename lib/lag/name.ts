import type { FlowAddress } from './sample.ts'

/** A flow's name in a sentence or a list. */
export function flowName(address: FlowAddress): string {
  if ('topic' in address) return `${address.group} on ${address.topic}`
  return address.vhost === '/' ? address.queue : `${address.queue} in ${address.vhost}`
}
