import type { Summary } from '@/app/data/summary.ts'
import { ApiError } from '@/lib/api/client.ts'

/** Why the page has stopped updating, if it has. */
export type Outage = 'signed-out' | 'unanswered' | null

export function outageOf(error: Error | null): Outage {
  if (!error) return null
  return error instanceof ApiError && error.problem.code === 'unauthenticated' ? 'signed-out' : 'unanswered'
}

export interface TabSignal {
  prefix: string | null
  icon: 'calm' | 'warning' | 'critical' | 'blind'
}

/** What a tab in the background says. It is calm only when Lagwise can see, and nothing is firing. */
export function tabSignal({ alerts, sources }: Summary, outage: Outage): TabSignal {
  if (outage) return { prefix: outage === 'signed-out' ? 'Signed out' : 'Not updating', icon: 'blind' }
  const blind = sources.filter(({ status }) => status === 'blind').length
  const firing = alerts.critical + alerts.warning
  const prefix = [blind > 0 && 'Blind', firing > 0 && `${firing} firing`].filter(Boolean).join(', ') || null
  // Each blind source raises a page of its own, which must not hide the sign for blindness.
  if (alerts.critical > blind) return { prefix, icon: 'critical' }
  return { prefix, icon: blind > 0 ? 'blind' : firing > 0 ? 'warning' : 'calm' }
}
