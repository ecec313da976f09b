'use client'

import { clsx } from 'clsx'
import Link from 'next/link'
import { type ReactNode, use } from 'react'
import { SampleAge } from '@/app/components/sample-age.tsx'
import { FLOW_STATUS, SOURCE_STATUS, type StatusLook } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import { type Summary, SummaryIsStale, useSummary } from '@/app/data/summary.ts'
import { INCIDENT_STATUSES } from '@/lib/lag/reading.ts'
import { formatCount } from '@/lib/lag/words.ts'

const AND = new Intl.ListFormat('en-GB')

export function totalFlows({ flows }: Summary): number {
  return Object.values(flows).reduce((sum, count) => sum + count, 0)
}

function flowsAre(count: number): string {
  return `${formatCount(count, 'flow')} ${count === 1 ? 'is' : 'are'}`
}

/** Says that all is well only when every source and every flow can be seen. */
function verdictOf(summary: Summary): { look: StatusLook; text: string } {
  const { flows, sources } = summary
  const [worst, ...others] = INCIDENT_STATUSES.filter((status) => flows[status] > 0)
  if (worst) {
    const parts = [worst, ...others].map((status) => {
      const count = status === worst ? flowsAre(flows[status]) : formatCount(flows[status])
      return `${count} ${FLOW_STATUS[status].word.toLowerCase()}`
    })
    return { look: FLOW_STATUS[worst], text: AND.format(parts) }
  }
  if (flows.unknown > 0) {
    return { look: FLOW_STATUS.unknown, text: `${flowsAre(flows.unknown)} unknown, and may be late` }
  }
  const unseen = sources.find(({ status }) => status === 'blind' || status === 'connecting')
  if (unseen) {
    const text = unseen.status === 'blind' ? `Cannot see ${unseen.name}` : `Connecting to ${unseen.name}`
    return { look: SOURCE_STATUS[unseen.status], text }
  }
  if (totalFlows(summary) === 0) return { look: FLOW_STATUS.idle, text: 'Nothing to watch yet' }
  if (flows.warning > 0) {
    return { look: FLOW_STATUS.warning, text: `No SLA is at risk, but ${flowsAre(flows.warning)} worth a look` }
  }
  if (sources.some(({ status }) => status === 'partial')) {
    return { look: SOURCE_STATUS.partial, text: 'Nothing is late in what Lagwise can see' }
  }
  return { look: FLOW_STATUS.healthy, text: 'Nothing is late, or about to be' }
}

export function Verdict(): ReactNode {
  const verdict = verdictOf(useSummary())
  const { look, text } = use(SummaryIsStale)
    ? { look: FLOW_STATUS.unknown, text: 'What is happening now is unknown' }
    : verdict
  return (
    <h2 className="flex items-center gap-2.5 px-4 py-3.5 font-semibold text-base tracking-tight sm:text-lg">
      <look.icon className={clsx('size-5 shrink-0', TONE_TEXT[look.tone])} />
      <span className="wrap-anywhere min-w-0">{text}</span>
    </h2>
  )
}

/** What is being watched, and the age of the oldest data on the page. */
export function Coverage(): ReactNode {
  const summary = useSummary()
  const { sources } = summary
  const partial = sources.filter(({ status }) => status === 'partial')
  return (
    <>
      {formatCount(totalFlows(summary), 'flow')} on {formatCount(sources.length, 'source')}
      {partial.length > 0 && (
        <>
          {' · '}
          <Link href="/sources" className="link">
            {AND.format(partial.map(({ name }) => name))} only partly seen
          </Link>
        </>
      )}
      <SampleAge />
    </>
  )
}
