'use client'

import { clsx } from 'clsx'
import { memo, type ReactNode } from 'react'
import { BreachCountdown } from '@/app/components/countdown.tsx'
import { FigureTerm, FigureValue, Unknown } from '@/app/components/figure.tsx'
import { Sparkline } from '@/app/components/sparkline.tsx'
import { FLOW_STATUS, StatusBadge } from '@/app/components/status.tsx'
import { RowLink, Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { Elapsed } from '@/app/components/time.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import type { Steady } from '@/app/data/steady.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { FlowView } from '@/lib/services/flows/view.ts'

interface FlowTableProps {
  steady: Steady<FlowView>
  withSource: boolean
}

export function FlowTable({ steady, withSource }: FlowTableProps): ReactNode {
  return (
    <Table
      label="Flows"
      {...steady.holdProps}
      head={
        <>
          <Th from="sm" className="w-28">
            Status
          </Th>
          <Th className="max-sm:pl-4">
            Flow {steady.held && <span className="font-normal">· order held while you point</span>}
          </Th>
          <Th numeric className="w-28 max-sm:pr-4 sm:w-32">
            <FigureTerm name="waitingSeconds" />
          </Th>
          <Th from="sm" className="w-28">
            <span className="sr-only">Trend</span>
          </Th>
          <Th numeric from="md" className="w-26 max-xl:pr-4">
            <FigureTerm name="breachInSeconds" />
          </Th>
          <Th numeric from="xl" className="w-26 max-[84rem]:pr-4">
            <FigureTerm name="backlog" />
          </Th>
          <Th numeric from="wide" className="w-24">
            <FigureTerm name="arrivalsPerSecond" />
          </Th>
          <Th numeric from="wide" className="w-30">
            <FigureTerm name="drainPerSecond" />
          </Th>
        </>
      }
    >
      {steady.rows.map((flow) => (
        <FlowRow key={flow.id} flow={flow} left={steady.hasLeft(flow)} withSource={withSource} />
      ))}
    </Table>
  )
}

interface FlowRowProps {
  flow: FlowView
  left: boolean
  withSource: boolean
}

const FlowRow = memo(function FlowRow({ flow, left, withSource }: FlowRowProps): ReactNode {
  const { figures, status, slaSeconds, consumers, lastKnown } = flow
  const look = FLOW_STATUS[status]
  const fine = status === 'healthy' || status === 'idle'
  return (
    <Tr className={clsx('h-14.5', left && '*:not-[:nth-child(2)]:invisible')}>
      <Td from="sm">
        <StatusBadge look={look} plain />
      </Td>
      <Td className="max-sm:pl-4">
        <RowLink href={`/flows/${flow.id}`} title={flow.name}>
          {flow.name}
        </RowLink>
        <p className="truncate text-faint text-xs leading-5">
          {left ? 'No longer in this list' : <Subline flow={flow} fine={fine} withSource={withSource} />}
        </p>
      </Td>
      <Td numeric className="max-sm:pr-4">
        <FigureValue
          name="waitingSeconds"
          figure={figures.waitingSeconds}
          className={clsx('font-semibold text-base', status === 'late' && 'text-critical')}
        />
        <p className="truncate text-faint text-xs">
          {was(lastKnown?.waitingSeconds, formatSeconds) ??
            (slaSeconds === null ? 'no SLA' : `SLA ${formatSeconds(slaSeconds)}`)}
        </p>
      </Td>
      <Td from="sm">
        <Sparkline
          values={flow.sparkline}
          slaSeconds={slaSeconds}
          className={clsx('h-7 w-full overflow-visible', fine ? 'text-faint/60' : TONE_TEXT[look.tone])}
        />
        <span className="sr-only">{flow.trend}</span>
      </Td>
      <Td
        numeric
        from="md"
        className={clsx('max-xl:pr-4', flow.breachInSeconds === null ? 'text-faint' : 'font-semibold')}
      >
        {slaSeconds === null ? (
          'no SLA'
        ) : flow.breachInSeconds ? (
          <BreachCountdown skipped flow={flow} />
        ) : (
          <FigureValue skipped name="breachInSeconds" figure={figures.breachInSeconds} />
        )}
      </Td>
      <Td numeric from="xl" className="text-muted max-[84rem]:pr-4">
        <FigureValue skipped name="backlog" figure={figures.backlog} />
        <p className="truncate text-faint text-xs">{was(lastKnown?.backlog, formatCount)}</p>
      </Td>
      <Td numeric from="wide" className="text-muted">
        <FigureValue skipped name="arrivalsPerSecond" figure={figures.arrivalsPerSecond} />
      </Td>
      <Td numeric from="wide" className="text-muted">
        <FigureValue skipped name="drainPerSecond" figure={figures.drainPerSecond} />
        {!lastKnown && (
          <p className="whitespace-nowrap text-faint text-xs">
            {consumers === null ? <Unknown /> : formatCount(consumers, 'consumer')}
          </p>
        )}
      </Td>
    </Tr>
  )
})

function was(value: number | null | undefined, format: (value: number) => string): string | null {
  return typeof value === 'number' ? `was ${format(value)}` : null
}

function Subline({ flow, fine, withSource }: { flow: FlowView; fine: boolean; withSource: boolean }): ReactNode {
  const { lastKnown } = flow
  // Never empty, or the name would jump when a flow's status changes under the pointer.
  const state = lastKnown
    ? `${FLOW_STATUS[lastKnown.status].word} when last seen, `
    : (!fine || !withSource) && flow.diagnosis.summary
  return (
    <>
      <span className="mr-1.5 sm:hidden">
        <StatusBadge look={FLOW_STATUS[flow.status]} plain />
      </span>
      {[withSource && flow.source, flow.tier && 'retry tier', state].filter(Boolean).join(' · ')}
      {lastKnown && (
        <>
          <Elapsed at={flow.sampledAt} /> ago
        </>
      )}
    </>
  )
}
