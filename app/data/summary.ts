'use client'

import { createContext, use } from 'react'
import { may, type Right } from '@/lib/access/grants.ts'
import type { Brokers, RouteOutput } from '@/lib/api/published.ts'
import type { FlowPattern } from '@/lib/config/pattern.ts'

export type Summary = RouteOutput<'GET /summary'>

export const SummaryContext = createContext<Summary | null>(null)

export const BrokersContext = createContext({} as Brokers)

/** True while the summary cannot be refreshed. */
export const SummaryIsStale = createContext(false)

/** The shell's live summary: who is signed in, the sources, and counts of flows and alerts. */
export function useSummary(): Summary {
  const summary = use(SummaryContext)
  if (!summary) throw new Error('useSummary needs the signed-in shell')
  return summary
}

/** With one source, its name on every row would say nothing. */
export function useHasManySources(): boolean {
  return useSummary().sources.length > 1
}

/** Whether to offer a control. The service still decides. */
export function useMay(right: Exclude<Right, 'viewer'>, names?: FlowPattern): boolean {
  return may(useSummary().actor.grants, right, names)
}
