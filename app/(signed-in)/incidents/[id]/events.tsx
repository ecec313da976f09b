'use client'

import { clsx } from 'clsx'
import {
  BellOff,
  BellRing,
  Check,
  CircleCheck,
  CircleX,
  type LucideIcon,
  Play,
  Rewind,
  Send,
  Settings2,
  Shuffle,
  Users,
} from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { TONE_TEXT, type Tone } from '@/app/components/tone.ts'
import { useZone } from '@/app/data/zone.tsx'
import type { EventView, IncidentView } from '@/lib/services/incidents/view.ts'

const LOOKS: Record<EventView['kind'], [LucideIcon, Tone]> = {
  paged: [BellRing, 'critical'],
  warned: [BellRing, 'warning'],
  resolved: [CircleCheck, 'good'],
  notified: [Send, 'neutral'],
  'not-notified': [CircleX, 'critical'],
  acknowledged: [Check, 'info'],
  silenced: [BellOff, 'info'],
  job: [Play, 'info'],
  setting: [Settings2, 'info'],
  scaled: [Users, 'neutral'],
  rebalance: [Shuffle, 'neutral'],
  reset: [Rewind, 'warning'],
}

export function Events({ incident: { events, omissions } }: { incident: IncidentView }): ReactNode {
  const zone = useZone()
  const dayOf = (event?: EventView): string | undefined => event && zone.format(Date.parse(event.at), 'day')
  return (
    <Card title="Timeline" description={<span suppressHydrationWarning>{`Oldest first, in ${zone.name}.`}</span>}>
      <ol aria-label="Timeline">
        {events.map((event, index) => (
          <Event key={index} event={event} newDay={dayOf(event) !== dayOf(events[index - 1])} />
        ))}
      </ol>
      {omissions.length > 0 && <p className="mt-3 text-faint text-xs leading-5">{omissions.join(' ')}</p>}
    </Card>
  )
}

function Event({ event, newDay }: { event: EventView; newDay: boolean }): ReactNode {
  const { at, kind, summary, detail, jobId } = event
  const [Icon, tone] = LOOKS[kind]
  return (
    <li className="group grid grid-cols-[3.75rem_1rem_minmax(0,1fr)] gap-x-3">
      {newDay && (
        <p className="col-span-full pb-1.5 font-medium text-faint text-xs">
          <AbsoluteTime at={at} style="day" />
        </p>
      )}
      <p className="text-muted">
        <AbsoluteTime at={at} style="second" />
      </p>
      <div className="flex flex-col items-center gap-0.5 pt-0.5">
        <Icon className={clsx('size-4 shrink-0', TONE_TEXT[tone])} />
        <span className="w-px grow bg-line group-last:hidden" />
      </div>
      <div className="wrap-anywhere pb-3 group-last:pb-0">
        <p className={tone === 'neutral' ? undefined : 'font-medium'}>
          {jobId ? (
            <Link href={`/jobs/${jobId}`} prefetch={false} className="link">
              {summary}
            </Link>
          ) : (
            summary
          )}
        </p>
        {detail && <p className="text-muted">{detail}</p>}
      </div>
    </li>
  )
}
