import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { BreachCountdown } from '@/app/components/countdown.tsx'
import { FigureTerm, FigureValue, Unknown } from '@/app/components/figure.tsx'
import { FLOW_STATUS } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import type { FigureName } from '@/lib/lag/reading.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { FlowView } from '@/lib/services/flows/view.ts'

const TIMES: FigureName[] = [
  'waitingSeconds',
  'breachInSeconds',
  'projectedDelaySeconds',
  'catchUpSeconds',
  'lossInSeconds',
]
/** A breach that never comes is good news. A backlog that never clears must not look the same. */
const BAD_IF_NEVER: FigureName[] = ['projectedDelaySeconds', 'catchUpSeconds']
const COUNTS: FigureName[] = ['backlog', 'arrivalsPerSecond', 'drainPerSecond', 'capacityPerSecond']

const GRID = 'grid grid-cols-2 gap-x-4 px-4 sm:grid-cols-3 md:grid-cols-5'

export function Figures({ flow }: { flow: FlowView }): ReactNode {
  const { figures, status, trend, consumers } = flow
  const urgent =
    status === 'late' ? 'waitingSeconds' : status === 'at-risk' && flow.breachInSeconds && 'breachInSeconds'
  const quiet = (name: FigureName): boolean =>
    figures[name].state === 'unknown' || (figures[name].state === 'never' && !BAD_IF_NEVER.includes(name))
  return (
    <section aria-label="Figures" className="divide-y rounded-lg border bg-surface">
      <dl className={clsx(GRID, 'gap-y-3 py-3.5')}>
        {TIMES.map((name) => (
          <div key={name}>
            <dt className="text-faint">
              <FigureTerm name={name} />
              {name === 'waitingSeconds' && (trend === 'rising' || trend === 'falling') && `, ${trend}`}
            </dt>
            <dd
              className={clsx(
                'flex h-8 items-center font-semibold tracking-tight',
                quiet(name) ? 'text-faint text-lg' : 'text-xl xl:text-2xl',
                name === urgent && TONE_TEXT[FLOW_STATUS[status].tone],
              )}
            >
              {name !== 'breachInSeconds' ? (
                <FigureValue name={name} figure={figures[name]} />
              ) : flow.slaSeconds === null ? (
                <span className="font-normal">no SLA</span>
              ) : flow.breachInSeconds ? (
                <BreachCountdown flow={flow} />
              ) : (
                <FigureValue name={name} figure={figures[name]} />
              )}
            </dd>
          </div>
        ))}
      </dl>
      <dl className={clsx(GRID, 'gap-y-1.5 py-2.5 *:flex *:flex-wrap *:items-baseline *:gap-x-2')}>
        {COUNTS.map((name) => (
          <div key={name}>
            <dt className="text-faint">
              <FigureTerm name={name} />
            </dt>
            <dd className="font-medium">
              <FigureValue name={name} figure={figures[name]} />
            </dd>
          </div>
        ))}
        <div>
          <dt className="text-faint">Consumers</dt>
          <dd className="font-medium tabular-nums">{consumers === null ? <Unknown /> : formatCount(consumers)}</dd>
        </div>
      </dl>
    </section>
  )
}
