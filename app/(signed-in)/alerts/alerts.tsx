'use client'

import { BellOff, BellRing, CheckCheck, History, SearchX, X } from 'lucide-react'
import { type SetValues, useQueryStates } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { SearchInput, Select } from '@/app/components/form.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { SampleAge } from '@/app/components/sample-age.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { SourceSelect } from '@/app/components/source-select.tsx'
import { useAction } from '@/app/data/action.ts'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useMay } from '@/app/data/summary.ts'
import { ALERT_KINDS, SEVERITIES } from '@/lib/alerts/alert.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { AlertView } from '@/lib/services/alerts/view.ts'
import { AlertList } from './alert-list.tsx'
import { ALERT_KIND, isAcknowledgeable, rowsOf, SEVERITY } from './looks.ts'
import { type AlertsQuery, alertsInput, alertsQuery, PAGE_SIZE } from './query.ts'
import { NEW_SILENCE, SilenceDialog, useSilencing } from './silence-dialog.tsx'
import { Silences } from './silences.tsx'

const VIEWS = [
  { value: 'open', label: 'Open' },
  { value: 'resolved', label: 'Resolved' },
  { value: 'silences', label: 'Silences' },
] as const

const NO_FILTERS = { q: null, source: null, severity: null, kind: null, flow: null, page: null }

interface QueryProps {
  query: AlertsQuery
  setQuery: SetValues<typeof alertsQuery>
}

export function Alerts(seeds: { alerts: Seed<'GET /alerts'>; silences: Seed<'GET /silences'> }): ReactNode {
  const [query, setQuery] = useQueryStates(alertsQuery, { history: 'push' })
  const [silencing, setSilencing] = useSilencing()
  const { view } = query
  const input = alertsInput(query)
  const { data, outdated } = useLive(seeds.alerts, input, { enabled: view !== 'silences' })
  const onPage = (page: number): unknown => setQuery({ page })
  return (
    <>
      <PageHeader
        title="Alerts"
        description={
          <>
            Critical alerts page someone. Warnings can wait for the morning
            <SampleAge source={query.source} />
          </>
        }
        actions={
          useMay('operator') && (
            <>
              {view === 'open' && <AcknowledgeAll alerts={data.items} />}
              <Button icon={BellOff} onClick={() => setSilencing(NEW_SILENCE)}>
                New silence
              </Button>
            </>
          )
        }
      />
      <Card flush>
        <div className="flex flex-wrap items-center gap-2 border-b p-3">
          <Segmented label="View" value={view} options={VIEWS} onChange={(view) => setQuery({ view, page: null })} />
          {view !== 'silences' && <Filters query={query} setQuery={setQuery} />}
        </div>
        {view === 'silences' ? (
          <Silences seed={seeds.silences} query={query} onPage={onPage} />
        ) : (
          <>
            <AlertList
              alerts={data.items}
              view={JSON.stringify([input, outdated])}
              empty={<NoAlerts query={query} setQuery={setQuery} />}
            />
            <Pager page={query.page} size={PAGE_SIZE} total={data.total} onPage={onPage} />
          </>
        )}
      </Card>
      {silencing === NEW_SILENCE && <SilenceDialog onClose={() => setSilencing(null)} />}
    </>
  )
}

function Filters({ query, setQuery }: QueryProps): ReactNode {
  const set: typeof setQuery = (change, options) => setQuery({ ...change, page: null }, options)
  return (
    <>
      {query.flow && (
        <Button icon={X} onClick={() => set({ flow: null })}>
          One flow only
        </Button>
      )}
      <SearchInput
        label="Filter alerts"
        className="basis-28 max-md:grow md:ml-auto md:basis-52"
        value={query.q}
        onChange={(event) => set({ q: event.target.value }, { history: 'replace' })}
      />
      <div className="flex min-w-0 gap-2 max-md:basis-full max-md:*:w-0 max-md:*:grow max-md:*:first:grow-[1.2]">
        <SourceSelect value={query.source} onChange={(source) => set({ source })} />
        <Select
          aria-label="Severity"
          value={query.severity ?? ''}
          onChange={({ target }) => set({ severity: alertsQuery.severity.parse(target.value) })}
        >
          <option value="">Severity</option>
          {SEVERITIES.map((severity) => (
            <option key={severity} value={severity}>
              {SEVERITY[severity].word}
            </option>
          ))}
        </Select>
        <Select
          aria-label="Kind"
          value={query.kind ?? ''}
          onChange={({ target }) => set({ kind: alertsQuery.kind.parse(target.value) })}
        >
          <option value="">Kind</option>
          {ALERT_KINDS.map((kind) => (
            <option key={kind} value={kind}>
              {ALERT_KIND[kind]}
            </option>
          ))}
        </Select>
      </div>
    </>
  )
}

function AcknowledgeAll({ alerts }: { alerts: AlertView[] }): ReactNode {
  // Frozen on opening: an incident that starts while the question is up has not been seen.
  const [asked, setAsked] = useState<string[] | null>(null)
  const acknowledge = useAction('POST /acknowledgements', () => setAsked(null))
  const waiting = rowsOf(alerts).filter(([first]) => isAcknowledgeable(first) && !first.acknowledged)
  return (
    <>
      {waiting.length > 1 && (
        <Button icon={CheckCheck} onClick={() => setAsked(waiting.map(([{ id }]) => id))}>
          Acknowledge all
        </Button>
      )}
      <ConfirmDialog
        open={asked !== null}
        onClose={() => setAsked(null)}
        title={`Acknowledge ${formatCount(asked?.length ?? 0, 'incident')}?`}
        description="Those on this page stop repeating. You are still told when they resolve."
        confirm="Acknowledge them"
        action={acknowledge}
        onConfirm={() => acknowledge.mutate({ ids: asked ?? [] })}
      />
    </>
  )
}

function NoAlerts({ query, setQuery }: QueryProps): ReactNode {
  if (query.q || query.source || query.severity || query.kind || query.flow || query.page > 1) {
    const clear = <Button onClick={() => setQuery(NO_FILTERS)}>Clear the filters</Button>
    return (
      <Empty icon={SearchX} title={`No ${query.view} alert matches`} action={clear}>
        The filter looks at the names of flows, DLQs, rules and owners.
      </Empty>
    )
  }
  if (query.view === 'resolved') {
    return (
      <Empty icon={History} title="Nothing has resolved yet">
        An alert stays here for 90 days after it ends.
      </Empty>
    )
  }
  return (
    <Empty icon={BellRing} title="No open alerts" action={<ButtonLink href="/rules">See the rules</ButtonLink>}>
      Every flow is watched for stalls, rising delay and data loss. One that has an SLA rule also pages before it is
      late.
    </Empty>
  )
}
