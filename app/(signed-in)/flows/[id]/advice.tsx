import { CircleCheck, CircleHelp, Hourglass, OctagonAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Quantity } from '@/app/components/figure.tsx'
import type { StatusLook } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { type Cap, DEFAULT_UTILISATION, type FlowPlan, type WhatIf } from '@/lib/lag/capacity.ts'
import { projectBreachIn } from '@/lib/lag/projection.ts'
import type { Reading } from '@/lib/lag/reading.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'

type KnownPlan = Extract<FlowPlan, { state: 'known' }>

export interface AdviceProps {
  reading: Reading
  whatIf: WhatIf | null
  plan: FlowPlan
  onTry(change: { consumers: number }): void
}

export function Advice({ reading, whatIf, plan, onTry }: AdviceProps): ReactNode {
  if (plan.state === 'unknown') {
    return (
      <p className="border-t pt-3 text-muted">The consumers needed are unknown. {plan.reason.replace(/\.?$/, '.')}</p>
    )
  }
  const outcome = whatIf && outcomeOf(reading, whatIf, plan)
  const consumers = whatIf?.consumers ?? reading.consumers ?? 0
  const bound = plan.atMost ? 'at most ' : ''
  return (
    <div className="flex flex-col gap-3 border-t pt-3 tabular-nums md:max-xl:border-0 md:max-xl:pt-0">
      {outcome && (
        <p className={`flex gap-1.5 font-semibold ${TONE_TEXT[outcome.tone]}`}>
          <outcome.icon className="mt-0.5 size-4 shrink-0" />
          {outcome.word}
        </p>
      )}
      <div>
        <div className="flex items-end justify-between gap-2">
          <dl>
            <dt className="text-faint">Consumers needed</dt>
            <dd className="font-semibold text-2xl tracking-tight">
              <Quantity text={bound + formatCount(plan.wanted)} />
            </dd>
          </dl>
          {plan.advised > consumers && !plan.atMost && (
            <Button size="sm" onClick={() => onTry({ consumers: plan.advised })}>
              Try {formatCount(plan.advised)}
            </Button>
          )}
        </div>
        <p className="text-muted">
          {plan.atMost
            ? 'These consumers have not been stretched yet, so they may be much faster than they have needed to be. Type the real time per message for a firm answer.'
            : `${formatCount(plan.toKeepUp)} to keep up, ${formatCount(plan.toHold)} to run at ${Math.round((reading.utilisation ?? DEFAULT_UTILISATION) * 100)}% busy${plan.toClear === null ? '' : `, ${formatCount(plan.toClear)} to clear the backlog within the SLA`}.`}
        </p>
      </div>
      {plan.cap && !plan.atMost && <WaysOut cap={plan.cap} />}
    </div>
  )
}

function outcomeOf(reading: Reading, whatIf: WhatIf, { headroom, atMost }: KnownPlan): StatusLook {
  const breachIn = projectBreachIn(reading, whatIf)
  const keepsUp = headroom === null || headroom >= 1
  const breaches = breachIn !== null && Number.isFinite(breachIn)
  if (atMost && (breaches || !keepsUp)) {
    const word = breaches ? `Could break the SLA in ${formatSeconds(breachIn)} at the earliest` : 'May not keep up'
    return { word, tone: 'unknown', icon: CircleHelp }
  }
  if (breachIn === 0) {
    const word = `Already past the SLA, and ${keepsUp ? 'has the capacity to catch up' : 'falls further behind'}`
    return { word, tone: keepsUp ? 'warning' : 'critical', icon: OctagonAlert }
  }
  if (breaches) return { word: `Breaks the SLA in ${formatSeconds(breachIn)}`, tone: 'critical', icon: Hourglass }
  if (!keepsUp) return { word: 'Falls behind', tone: 'critical', icon: Hourglass }
  return {
    word: breachIn === null ? 'Keeps up with arrivals' : 'Stays within the SLA',
    tone: 'good',
    icon: CircleCheck,
  }
}

function WaysOut({ cap }: { cap: Cap }): ReactNode {
  const { by, limit, surplus, raiseTo, processingMs, delayGrowthPerMinute } = cap
  return (
    <div className="rounded-md border bg-sunken px-3 py-2">
      <p className="font-medium">
        {by === 'partitions'
          ? `With ${formatCount(limit, 'partition')}, ${formatCount(surplus, 'consumer')} would idle.`
          : `What they call can bear only ${formatCount(limit)}.`}{' '}
        Three ways out:
      </p>
      <ol className="mt-1 list-decimal pl-4 text-muted">
        <li>
          {by === 'partitions' ? `Go to ${formatCount(raiseTo)} partitions.` : `Make it bear ${formatCount(raiseTo)}.`}
        </li>
        <li>Process each message in {Number(processingMs.toPrecision(2)).toLocaleString('en')} ms.</li>
        <li>
          {delayGrowthPerMinute > 0
            ? `Accept that waiting grows by ${formatSeconds(delayGrowthPerMinute)} a minute.`
            : `Accept less headroom: ${formatCount(limit)} can just keep up.`}
        </li>
      </ol>
    </div>
  )
}
