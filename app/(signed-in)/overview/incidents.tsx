'use client'

import { clsx } from 'clsx'
import { ArrowRight } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { BreachCountdown } from '@/app/components/countdown.tsx'
import { FigureValue } from '@/app/components/figure.tsx'
import { Sparkline } from '@/app/components/sparkline.tsx'
import { FLOW_STATUS, StatusBadge } from '@/app/components/status.tsx'
import { AbsoluteTime, Elapsed } from '@/app/components/time.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { Explained } from '@/app/components/tooltip.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { useHasManySources } from '@/app/data/summary.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { FlowView } from '@/lib/services/flows/view.ts'

export function Incidents({ seed }: { seed: Seed<'GET /flows'> }): ReactNode {
  const { data } = useLive(seed)
  const { rows, hasLeft, holdProps } = useSteadyRows(data.items, ({ id }) => id)
  if (rows.length === 0) return null
  const more = data.total - data.items.length
  return (
    <>
      <ul aria-label="Incidents" className="divide-y border-t" {...holdProps}>
        {rows.map((flow) => (
          <Incident key={flow.id} flow={flow} left={hasLeft(flow)} />
        ))}
      </ul>
      {more > 0 && <p className="border-t px-4 py-2 text-faint">{formatCount(more)} more in the list below</p>}
    </>
  )
}

function Incident({ flow, left }: { flow: FlowView; left: boolean }): ReactNode {
  const look = FLOW_STATUS[flow.status]
  const tone = TONE_TEXT[left ? 'neutral' : look.tone]
  const manySources = useHasManySources()
  const { summary, nextStep } = flow.diagnosis
  return (
    <li className="relative flex gap-x-5 gap-y-1.5 px-4 py-3 hover:bg-sunken/70 max-sm:flex-col">
      <div className={clsx('flex shrink-0 items-baseline gap-x-2 sm:w-40 sm:flex-col', left && 'invisible')}>
        <Headline flow={flow} className={clsx('font-semibold text-2xl tracking-tight', tone)} />
      </div>
      <div className="min-w-0 grow">
        <div className="flex items-center gap-x-2 gap-y-1 max-[84rem]:flex-wrap">
          <Link
            data-row
            href={`/flows/${flow.id}`}
            prefetch={false}
            className="wrap-anywhere line-clamp-2 scroll-my-24 rounded-xs sm:line-clamp-1 font-semibold text-base after:absolute after:inset-0"
          >
            {flow.name}
          </Link>
          {left ? (
            <span className="text-faint">no longer among the worst</span>
          ) : (
            <span className="flex shrink-0 items-center gap-2 text-faint">
              <StatusBadge look={look} />
              {flow.troubledSince && (
                <Explained
                  tip={
                    <>
                      In trouble since <AbsoluteTime at={flow.troubledSince} />
                    </>
                  }
                  className="tabular-nums"
                >
                  began <Elapsed at={flow.troubledSince} /> ago
                </Explained>
              )}
              {manySources && <span className="-ml-1 max-w-32 truncate">· {flow.source}</span>}
            </span>
          )}
        </div>
        <div className={clsx('wrap-anywhere', left && 'invisible')}>
          <p className="mt-0.5 text-muted">{summary}</p>
          {nextStep && (
            <p className="mt-0.5 flex gap-1.5">
              <ArrowRight className="mt-0.75 size-3.5 shrink-0 text-faint" />
              {nextStep}
            </p>
          )}
        </div>
      </div>
      <Sparkline
        values={flow.sparkline}
        slaSeconds={flow.slaSeconds}
        className={clsx('h-12 w-36 shrink-0 self-center overflow-visible max-md:hidden', tone)}
      />
    </li>
  )
}

/** The one figure that says how urgent this is. */
function Headline({ flow, className }: { flow: FlowView; className: string }): ReactNode {
  const { status, slaSeconds, breachInSeconds, lossInSeconds, figures } = flow
  const sla = slaSeconds === null ? null : `${formatSeconds(slaSeconds)} SLA`
  const headline = (figure: ReactNode, caption: string): ReactNode => (
    <>
      <span className={className}>{figure}</span>
      <span className="text-faint text-xs">{caption}</span>
    </>
  )
  if (status === 'at-risk' && lossInSeconds && lossInSeconds < (breachInSeconds ?? Number.POSITIVE_INFINITY)) {
    return headline(<FigureValue name="lossInSeconds" figure={figures.lossInSeconds} />, 'until messages are lost')
  }
  if (breachInSeconds && status !== 'failing') return headline(<BreachCountdown flow={flow} />, `to breach of ${sla}`)
  if (flow.diagnosis.code === 'failing') return headline('Failing', 'into its DLQ')
  const waiting = <FigureValue name="waitingSeconds" figure={figures.waitingSeconds} />
  return headline(waiting, sla ? `waiting, ${status === 'late' ? 'past' : 'of'} ${sla}` : 'waiting')
}
