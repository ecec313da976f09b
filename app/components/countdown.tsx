'use client'

import type { ReactNode } from 'react'
import { useNowMs } from '@/app/data/clock.tsx'
import type { FlowView } from '@/lib/services/flows/view.ts'
import { FigureValue } from './figure.tsx'

/** Time to the breach, ticking between polls. It stops at one second: only a sample can say "breached". */
export function BreachCountdown({ flow, skipped }: { flow: FlowView; skipped?: boolean }): ReactNode {
  const sinceSeconds = Math.max(0, (useNowMs() - Date.parse(flow.sampledAt)) / 1000)
  const value = flow.breachInSeconds === null ? undefined : Math.max(1, flow.breachInSeconds - sinceSeconds)
  return <FigureValue name="breachInSeconds" figure={flow.figures.breachInSeconds} value={value} skipped={skipped} />
}
