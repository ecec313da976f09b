'use client'

import type { ReactNode } from 'react'
import { useNowMs } from '@/app/data/clock.tsx'
import { type TimeStyle, useZone } from '@/app/data/zone.tsx'
import { formatSeconds } from '@/lib/lag/words.ts'
import { Explained } from './tooltip.tsx'

/** `5 min`: the time since `at`, or until it. */
export function Elapsed({ at }: { at: string }): ReactNode {
  return formatSeconds(Math.round(Math.abs(useNowMs() - Date.parse(at)) / 1000))
}

/** `5 min ago` or `in 5 min`, with the exact time and its zone on hover and focus. */
export function RelativeTime({ at }: { at: string }): ReactNode {
  const agoSeconds = Math.round((useNowMs() - Date.parse(at)) / 1000)
  const span = formatSeconds(Math.abs(agoSeconds))
  return (
    <Explained tip={<AbsoluteTime at={at} />} className="whitespace-nowrap tabular-nums">
      <time dateTime={at}>{agoSeconds < -2 ? `in ${span}` : agoSeconds < 1 ? 'just now' : `${span} ago`}</time>
    </Explained>
  )
}

export function AbsoluteTime({ at, style }: { at: string; style?: TimeStyle }): ReactNode {
  // Node and the browser may punctuate a date differently.
  return (
    <time dateTime={at} className="tabular-nums" suppressHydrationWarning>
      {useZone().format(Date.parse(at), style)}
    </time>
  )
}
