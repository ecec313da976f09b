import { type Cap, planFlow } from '../capacity.ts'
import type { Diagnosis } from '../reading.ts'
import { formatCount, formatRate, formatSeconds } from '../words.ts'
import type { Case } from './case.ts'

/** Gives a shortage of capacity one thing to do. Where a limit is in the way, the other ways out join the evidence. */
export function withRemedy(diagnosis: Diagnosis, { reading, sample }: Case): Diagnosis {
  const doing = (nextStep: string, ...more: string[]): Diagnosis => ({
    ...diagnosis,
    evidence: [...diagnosis.evidence, ...more],
    nextStep,
  })
  if (sample.kind === 'queue' && sample.stream) return doing('Speed up the reader: readers of a stream share no work.')
  if (reading.scaledInVain) return doing('Speed up what the consumers call: adding more of them did not help.')
  const plan = planFlow(reading)
  if (plan.state === 'unknown') return doing('Add consumers, or speed up the handler.')
  if (!reading.consumers) return doing(`Raise capacity to ${formatRate((plan.wanted * 1000) / plan.processingMs)}.`)
  const { cap, advised } = plan
  const scale = advised > reading.consumers ? `Scale from ${reading.consumers} to ${advised} consumers.` : null
  if (!cap) return doing(scale ?? 'Spread the load more evenly: in total there are consumers enough.')
  const raise =
    cap.by === 'partitions'
      ? `Grow to ${formatCount(cap.raiseTo)} partitions, with a consumer for each.`
      : `Raise the downstream limit to ${formatCount(cap.raiseTo)}, and scale to match.`
  return doing(scale ?? raise, waysOut(cap, plan.processingMs))
}

function waysOut(cap: Cap, processingMs: number): string {
  const limit = cap.by === 'partitions' ? formatCount(cap.limit, 'partition') : `a downstream limit of ${cap.limit}`
  const raise = cap.by === 'partitions' ? 'add partitions' : 'raise the limit'
  const faster = `cut processing from ${milliseconds(processingMs)} to ${milliseconds(cap.processingMs)} a message`
  const growth = cap.delayGrowthPerMinute
  const accept = growth > 0 ? `that waiting grows by ${formatSeconds(growth)} a minute` : 'a slower recovery'
  return `It needs ${formatCount(cap.raiseTo, 'consumer')} but has ${limit}: ${raise}, ${faster}, or accept ${accept}.`
}

function milliseconds(value: number): string {
  return `${value >= 10 ? formatCount(value) : Number(value.toPrecision(2))} ms`
}
