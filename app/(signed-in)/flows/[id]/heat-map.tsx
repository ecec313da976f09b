'use client'

import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import { isOverSla, PARTITION_STATE, type Partition, worstFirst } from './partition-look.ts'

/** Up to this many, each cell has room for its number. */
const LABELLED_UP_TO = 64

/** Past this many partitions, neighbours share a cell. */
const MOST_CELLS = 1024

/** With no SLA to measure against, waits shorter than this stay pale. */
const MIN_SCALE_SECONDS = 60

const SHADES = ['bg-sunken', 'bg-accent/15', 'bg-accent/30', 'bg-accent/45', 'bg-accent text-surface']
/** Round as well as red, so that it is not told by colour alone. */
const OVER = 'rounded-full! bg-critical text-surface'
const UNKNOWN = 'border border-dashed border-unknown text-unknown'

export interface HeatMapProps {
  partitions: Partition[]
  slaSeconds: number | null
  chosen: number | null
  onChoose(id: number | null): void
}

/** Every partition at a glance, darker the longer it has waited. The table below says the same in words. */
export function HeatMap({ partitions, slaSeconds, chosen, onChoose }: HeatMapProps): ReactNode {
  const worstSeconds = partitions.reduce((worst, { waitingSeconds }) => Math.max(worst, waitingSeconds ?? 0), 0)
  const topSeconds = Math.min(slaSeconds ?? Number.POSITIVE_INFINITY, Math.max(MIN_SCALE_SECONDS, worstSeconds))
  const labelled = partitions.length <= LABELLED_UP_TO
  const perCell = Math.ceil(partitions.length / MOST_CELLS)
  const cells = [...Map.groupBy(partitions, (_, at) => Math.floor(at / perCell)).values()].flatMap((run) =>
    run.sort(worstFirst).slice(0, 1),
  )

  function shade(partition: Partition): string | undefined {
    const { waitingSeconds } = partition
    if (waitingSeconds === null) return UNKNOWN
    if (isOverSla(partition, slaSeconds)) return OVER
    return SHADES[Math.round((waitingSeconds / topSeconds) * (SHADES.length - 1))]
  }

  const swatch = 'inline-flex size-3 items-center justify-center rounded-xs font-bold text-[9px]'
  return (
    <div className="flex flex-col gap-2.5 border-b p-4">
      <div
        role="img"
        aria-label={`Waiting on each of ${formatCount(partitions.length, 'partition')}`}
        className={clsx('flex flex-wrap', labelled ? 'gap-1' : 'gap-0.5')}
        onPointerUp={({ target }) => {
          const id = (target as HTMLElement).dataset.partition
          if (id) onChoose(Number(id) === chosen ? null : Number(id))
        }}
      >
        {cells.map((partition) => {
          const { id, state, waitingSeconds } = partition
          const waiting = waitingSeconds === null ? '' : `, waiting ${formatSeconds(waitingSeconds)}`
          return (
            <span
              key={id}
              data-partition={id}
              title={`Partition ${id}: ${PARTITION_STATE[state].word.toLowerCase()}${waiting}`}
              className={clsx(
                'flex cursor-pointer items-center justify-center outline-ink hover:outline-2',
                labelled
                  ? 'h-8 w-10 rounded-sm font-medium text-xs'
                  : 'size-3 rounded-xs font-bold text-[9px] sm:size-3.5',
                shade(partition),
                id === chosen && 'outline-2',
              )}
            >
              {`${labelled ? id : ''}${state === 'stalled' ? '!' : ''}`}
            </span>
          )
        })}
      </div>
      <p className="flex flex-wrap gap-x-4 gap-y-1 text-faint text-xs *:inline-flex *:items-center *:gap-1">
        <span>
          Waiting 0 s
          {SHADES.map((look) => (
            <i key={look} className={clsx(swatch, look)} />
          ))}
          {formatSeconds(topSeconds)}
        </span>
        {slaSeconds !== null && (
          <span>
            <i className={clsx(swatch, OVER)} /> over the SLA
          </span>
        )}
        <span>
          <i className={clsx(swatch, UNKNOWN)} /> unknown
        </span>
        <span>
          <b className="text-ink">!</b> stalled
        </span>
        {perCell > 1 && <span>Each cell is the worst of {perCell} neighbours</span>}
      </p>
    </div>
  )
}
