import { formatSeconds } from '../../lag/words.ts'
import type { IncidentView } from './view.ts'

/** The time over the SLA, and what qualifies it. Time that was not seen is never counted as within the SLA. */
export function overSlaInWords(overSla: NonNullable<IncidentView['overSla']>): {
  figure: string
  caveat: string | null
} {
  const { seconds, unknownSeconds, approximate } = overSla
  if (seconds === null) return { figure: 'unknown', caveat: 'Waiting is not known for any of this incident.' }
  const unseen = unknownSeconds >= 1
  const caveats = [
    unseen && `Waiting is not known for ${formatSeconds(unknownSeconds)} of it.`,
    approximate && 'Part is worked out from five-minute extremes.',
  ]
  const amount = `${unseen ? 'at least ' : approximate ? 'about ' : ''}${formatSeconds(seconds)}`
  return {
    figure: seconds > 0 ? amount : unseen ? 'none seen' : 'none',
    caveat: caveats.filter(Boolean).join(' ') || null,
  }
}
