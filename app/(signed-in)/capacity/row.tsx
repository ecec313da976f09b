import { clsx } from 'clsx'
import { CircleCheck, CircleDashed, CircleHelp, CircleMinus, OctagonAlert, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Maybe, Quantity, Unknown } from '@/app/components/figure.tsx'
import { StatusBadge, type StatusLook } from '@/app/components/status.tsx'
import { RowLink, Td, Tr } from '@/app/components/table.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { Explained } from '@/app/components/tooltip.tsx'
import { useHasManySources } from '@/app/data/summary.ts'
import type { HeadroomVerdict } from '@/lib/lag/headroom.ts'
import { formatCount, formatRate } from '@/lib/lag/words.ts'
import type { CapacityView } from '@/lib/services/flows/capacity.ts'

export const VERDICTS: Record<HeadroomVerdict, StatusLook> = {
  short: { word: 'Short', tone: 'critical', icon: OctagonAlert },
  tight: { word: 'Tight', tone: 'warning', icon: TriangleAlert },
  unproven: { word: 'Unproven', tone: 'neutral', icon: CircleDashed },
  unknown: { word: 'Unknown', tone: 'unknown', icon: CircleHelp },
  enough: { word: 'Enough', tone: 'good', icon: CircleCheck },
  'no-traffic': { word: 'No traffic', tone: 'neutral', icon: CircleMinus },
}

const TIMES = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2, roundingMode: 'floor' })

export function CapacityRow({ flow, factor, left }: { flow: CapacityView; factor: number; left: boolean }): ReactNode {
  const { plan, headroom, verdict, arrivalsPerSecond } = flow
  const manySources = useHasManySources()
  const look = VERDICTS[verdict]
  const known = plan.state === 'known' && verdict !== 'no-traffic' ? plan : null
  const cap = known && !known.atMost ? known.cap : null
  return (
    <Tr className={clsx('h-14.5', left && '*:not-[:nth-child(2)]:invisible')}>
      <Td from="sm">
        <StatusBadge look={look} plain />
      </Td>
      <Td className="max-sm:pl-4">
        <RowLink
          href={`/flows/${flow.id}${factor === 1 ? '' : `?arrivals=${factor}`}`}
          className="max-sm:wrap-anywhere max-sm:line-clamp-2 max-sm:whitespace-normal"
        >
          {flow.name}
        </RowLink>
        <p className="truncate text-faint text-xs leading-5">
          <span className="mr-1.5 sm:hidden">
            <StatusBadge look={look} plain />
          </span>
          {manySources && flow.source}
        </p>
      </Td>
      <Td numeric className="font-semibold text-base sm:whitespace-nowrap">
        {headroom !== null ? (
          <Quantity text={`${known?.atMost && headroom > 0 ? 'at least ' : ''}×${TIMES.format(headroom)}`} />
        ) : (
          verdict === 'unknown' && (
            <Explained tip={plan.state === 'unknown' && plan.reason}>
              <Unknown />
            </Explained>
          )
        )}
      </Td>
      <Td from="xl">
        {headroom !== null && (
          <div className={clsx('relative h-1.5 rounded-full bg-line', TONE_TEXT[look.tone])}>
            <div
              className="h-full rounded-full bg-current opacity-70"
              style={{ width: `${Math.min(100, (50 * headroom) / factor)}%` }}
            />
            <div className="absolute -inset-y-1 left-1/2 w-px bg-ink" title={`×${factor}`} />
          </div>
        )}
      </Td>
      <Td numeric from="md" className="text-muted">
        <Maybe value={arrivalsPerSecond && arrivalsPerSecond * factor} format={formatRate} />
      </Td>
      <Td numeric from="md" className="text-muted">
        <Maybe value={flow.consumers} format={formatCount} />
      </Td>
      <Td numeric>
        <span className="font-semibold text-base sm:whitespace-nowrap">
          {known && <Quantity text={`${known.atMost ? 'at most ' : ''}${formatCount(known.wanted)}`} />}
          {verdict === 'unknown' && <Unknown />}
        </span>
        {cap && (
          <p className="text-warning text-xs sm:truncate">
            {cap.by === 'partitions'
              ? `only ${formatCount(cap.limit, 'partition')}`
              : `downstream bears ${formatCount(cap.limit)}`}
          </p>
        )}
      </Td>
    </Tr>
  )
}
