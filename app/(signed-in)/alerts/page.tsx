import { createLoader, type SearchParams } from 'nuqs/server'
import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Alerts } from './alerts.tsx'
import { alertsInput, alertsQuery, silencesInput } from './query.ts'

const loadQuery = createLoader(alertsQuery)

export default async function AlertsPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>
}): Promise<ReactNode> {
  const query = await loadQuery(searchParams)
  const [alerts, silences] = await Promise.all([
    load('GET /alerts', alertsInput(query)),
    load('GET /silences', silencesInput(query)),
  ])
  return <Alerts alerts={alerts} silences={silences} />
}
