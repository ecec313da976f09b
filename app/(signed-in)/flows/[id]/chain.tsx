import { clsx } from 'clsx'
import { Activity, ArrowRight, Inbox, type LucideIcon, RotateCw } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { Maybe } from '@/app/components/figure.tsx'
import { formatCount, formatRate, formatSeconds } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'

type Step = FlowDetailView['chain'][number]

const STEPS: Record<Step['step'], { word: string; icon: LucideIcon; path: string; holds: string }> = {
  flow: { word: 'Flow', icon: Activity, path: 'flows', holds: 'in backlog' },
  tier: { word: 'Retry tier', icon: RotateCw, path: 'flows', holds: 'held' },
  dlq: { word: 'DLQ', icon: Inbox, path: 'dlqs', holds: 'on the broker' },
}

export function Chain({ flow }: { flow: FlowDetailView }): ReactNode {
  if (flow.chain.length === 0) return null
  return (
    <Card title="Where failures go" description="Each arrow gives the rate at which messages enter the next step.">
      <ol className="flex flex-wrap gap-y-2 max-sm:flex-col">
        {flow.chain.map(({ step, id, name, holdSeconds, arrivalsPerSecond, backlog }) => {
          const { word, icon: Icon, path, holds } = STEPS[step]
          return (
            <li key={id} className="flex min-w-0 items-center">
              <span className="flex w-18 shrink-0 flex-col items-center font-medium text-xs tabular-nums">
                <Maybe value={arrivalsPerSecond} format={formatRate} />
                <ArrowRight className="size-4 text-faint" />
              </span>
              <Link
                href={`/${path}/${id}`}
                prefetch={false}
                title={name}
                aria-current={id === flow.id ? 'page' : undefined}
                className={clsx(
                  'min-w-0 grow rounded-md border px-3 py-2 hover:bg-sunken sm:w-52',
                  id === flow.id && 'border-line-strong',
                )}
              >
                <span className="flex items-center gap-1.5 text-faint text-xs">
                  <Icon className="size-3.5" />
                  {word}
                  {holdSeconds !== null && `, ${formatSeconds(holdSeconds)}`}
                </span>
                <span className="mt-0.5 block truncate font-medium">{name}</span>
                <span className="text-muted text-xs tabular-nums">
                  <Maybe value={backlog} format={formatCount} /> {holds}
                </span>
              </Link>
            </li>
          )
        })}
      </ol>
    </Card>
  )
}
