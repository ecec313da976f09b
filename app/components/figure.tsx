import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { type Figure, type Known, METHODS } from '@/lib/lag/figure.ts'
import type { FigureName } from '@/lib/lag/reading.ts'
import { formatCount, formatRate, formatSeconds } from '@/lib/lag/words.ts'
import { Explained, type ExplainedProps } from './tooltip.tsx'

const FIGURES: Record<FigureName, { label: string; meaning: string; format(value: number): string }> = {
  waitingSeconds: {
    label: 'Waiting',
    meaning: 'How long the oldest unprocessed message has been on the broker. The SLA limits this.',
    format: formatSeconds,
  },
  breachInSeconds: {
    label: 'Breach in',
    meaning: "Time until any message's wait passes the SLA, at present arrivals and capacity.",
    format: formatSeconds,
  },
  projectedDelaySeconds: {
    label: 'Projected delay',
    meaning: 'How long a message that arrives now will wait: the backlog divided by capacity.',
    format: formatSeconds,
  },
  catchUpSeconds: {
    label: 'Catch-up',
    meaning: 'Time until the backlog is gone, at present arrivals and capacity.',
    format: formatSeconds,
  },
  lossInSeconds: {
    label: 'Loss in',
    meaning: 'Time until retention, a TTL or a length limit destroys an unprocessed message.',
    format: formatSeconds,
  },
  backlog: { label: 'Backlog', meaning: 'Messages not yet processed.', format: formatCount },
  arrivalsPerSecond: { label: 'Arrivals', meaning: 'Messages arriving each second.', format: formatRate },
  drainPerSecond: {
    label: 'Drain',
    meaning: 'Messages completed each second. While consumers are caught up, this only mirrors arrivals.',
    format: formatRate,
  },
  capacityPerSecond: {
    label: 'Capacity',
    meaning: 'The drain rate while there is a backlog. Without one, only a lower bound is known.',
    format: formatRate,
  },
}

/** A figure's name, which explains itself. */
export function FigureTerm({ name }: { name: FigureName }): ReactNode {
  return (
    <Explained term tip={FIGURES[name].meaning}>
      {FIGURES[name].label}
    </Explained>
  )
}

/** Sets the units in `4 min 10 s` or `200/s` smaller than the digits. */
export function Quantity({ text }: { text: string }): ReactNode {
  return text.split(/( ?[a-z/]+ ?)/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="font-normal text-[max(0.7em,0.75rem)]">
        {part}
      </span>
    ),
  )
}

export function Unknown(): ReactNode {
  return <span className="font-normal text-[max(0.8em,0.8125rem)] text-unknown italic">unknown</span>
}

function boundsOf({ low, high }: Known, format: (value: number) => string): string | null {
  if (high === null) return `At least ${format(low)}. It may be more.`
  return format(low) === format(high) ? null : `Between ${format(low)} and ${format(high)}.`
}

export interface FigureValueProps {
  name: FigureName
  figure: Figure
  /** The value to show for a known figure, where a countdown has run on since the sample. */
  value?: number
  skipped?: ExplainedProps['skipped']
  className?: string
}

/** Known, at least, never and unknown each read differently, and each gives its method or reason when asked. */
export function FigureValue({ name, figure, value, skipped, className }: FigureValueProps): ReactNode {
  const { format } = FIGURES[name]
  const look = clsx('whitespace-nowrap tabular-nums', className)
  if (figure.state !== 'known') {
    // "Delay: never" would read as good news.
    const never = name === 'projectedDelaySeconds' ? 'endless' : 'never'
    return (
      <Explained tip={figure.reason} skipped={skipped} className={look}>
        {figure.state === 'never' ? <span className="font-normal">{never}</span> : <Unknown />}
      </Explained>
    )
  }
  const breached = name === 'breachInSeconds' && figure.value === 0
  return (
    <Explained tip={`${METHODS[figure.method]}. ${boundsOf(figure, format) ?? ''}`} skipped={skipped} className={look}>
      {breached ? (
        'breached'
      ) : (
        <Quantity text={`${figure.high === null ? 'at least ' : ''}${format(value ?? figure.value)}`} />
      )}
    </Explained>
  )
}

/** A bare number from the API, where null is unknown. */
export function Maybe({ value, format }: { value: number | null; format(value: number): string }): ReactNode {
  return value === null ? <Unknown /> : format(value)
}
