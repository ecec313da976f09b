import { clsx } from 'clsx'
import { ArrowRight, Inbox } from 'lucide-react'
import type { ReactNode } from 'react'
import { ButtonLink } from '@/app/components/button.tsx'
import { FLOW_STATUS } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { TONE_TEXT, TONE_TINT } from '@/app/components/tone.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import { SuspectsButton } from './skips.tsx'

export function Diagnosis({ flow }: { flow: FlowDetailView }): ReactNode {
  const { tone, icon: Icon } = FLOW_STATUS[flow.status]
  const { code, summary, evidence, nextStep } = flow.diagnosis
  const { lastKnown } = flow
  const dlq = code === 'failing' ? flow.chain.find(({ step }) => step === 'dlq') : undefined
  return (
    <section
      aria-label="Diagnosis"
      className={clsx(
        'flex gap-3 rounded-lg border p-4',
        tone === 'good' || tone === 'neutral' ? 'bg-surface' : TONE_TINT[tone],
      )}
    >
      <Icon className={clsx('mt-px size-5 shrink-0 max-sm:hidden', TONE_TEXT[tone])} />
      <div className="wrap-anywhere flex min-w-0 grow flex-col items-start gap-2">
        <h2 className="font-semibold text-base">{summary}</h2>
        {(evidence.length > 0 || lastKnown) && (
          <ul className="list-disc pl-4 text-muted marker:text-faint">
            {evidence.map((line) => (
              <li key={line}>{line}</li>
            ))}
            {lastKnown && (
              <li>
                Last seen <RelativeTime at={flow.sampledAt} />: {FLOW_STATUS[lastKnown.status].word.toLowerCase()}
                {lastKnown.waitingSeconds !== null && `, waiting ${formatSeconds(lastKnown.waitingSeconds)}`}
                {lastKnown.backlog !== null && `, with a backlog of ${formatCount(lastKnown.backlog)}`}.
              </li>
            )}
          </ul>
        )}
        {nextStep && (
          <p className="flex gap-1.5 font-medium">
            <ArrowRight role="img" aria-label="Next step" className="mt-0.75 size-3.5 shrink-0" />
            {nextStep}
          </p>
        )}
        <SuspectsButton flow={flow} />
        {dlq && (
          <ButtonLink href={`/dlqs/${dlq.id}`} prefetch={false} variant="primary" icon={Inbox}>
            See why they fail
          </ButtonLink>
        )}
      </div>
    </section>
  )
}
