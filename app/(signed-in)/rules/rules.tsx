'use client'

import { FileCode, FlaskConical, ListChecks, Lock, Plus, SearchX, TriangleAlert } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button, ButtonLink } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { SearchInput } from '@/app/components/form.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { RowLink, Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { RuleView } from '@/lib/services/rules/view.ts'
import { routeWords } from '../channels/route-fields.tsx'
import { MatchWords } from './match-fields.tsx'
import { PAGE_SIZE, rulesInput, rulesQuery } from './query.ts'
import { Suggestions } from './suggestions.tsx'
import { YamlDialog } from './yaml-dialog.tsx'

/** Rules seldom change, and each refresh matches all of them against every flow. */
const REFRESH_MS = 15_000

const VIEWS = [
  { value: 'rules', label: 'Rules' },
  { value: 'suggestions', label: 'Suggestions' },
] as const

export function Rules({ seed }: { seed: Seed<'GET /rules'> }): ReactNode {
  const [{ view, q, page }, setQuery] = useQueryStates(rulesQuery, { history: 'push' })
  const { data, outdated } = useLive(seed, rulesInput({ q, page }), { everyMs: REFRESH_MS })
  const none = data.total === 0 && !q && !outdated
  const [exporting, setExporting] = useState(false)
  const onPage = (page: number): unknown => setQuery({ page })
  const add = useMay('admin') && (
    <ButtonLink href="/rules?new=1" variant="primary" icon={Plus}>
      New rule
    </ButtonLink>
  )
  return (
    <>
      <PageHeader
        title="Rules"
        description="A rule says how long a flow's messages may wait. Lagwise pages when they are on course to wait longer."
        actions={
          !none && (
            <>
              <Button icon={FileCode} onClick={() => setExporting(true)}>
                Export YAML
              </Button>
              {add}
            </>
          )
        }
      />
      <Card flush>
        <div className="flex justify-between gap-2 border-b p-3">
          <Segmented label="View" value={view} options={VIEWS} onChange={(view) => setQuery({ view, page: null })} />
          {view === 'rules' && !none && (
            <SearchInput
              label="Filter rules"
              className="basis-28 max-md:grow md:basis-52"
              value={q}
              onChange={(event) => setQuery({ q: event.target.value, page: null }, { history: 'replace' })}
            />
          )}
        </div>
        {view === 'suggestions' && <Suggestions key={page} page={page} onPage={onPage} />}
        {view === 'rules' && data.total === 0 && !none && (
          <Empty icon={SearchX} title="No rule matches">
            The filter looks at names, what they match, and owners.
          </Empty>
        )}
        {view === 'rules' && none && (
          <Empty icon={ListChecks} title="No rules yet" action={add}>
            Without one, a flow warns when it stalls or its delay keeps rising, but cannot page before it is late. One
            rule can cover every flow.
          </Empty>
        )}
        {view === 'rules' && data.total > 0 && (
          <>
            <Table label="Rules" head={HEAD}>
              {data.items.map((rule) => (
                <RuleRow key={rule.name} rule={rule} />
              ))}
            </Table>
            <Pager page={page} size={PAGE_SIZE} total={data.total} onPage={onPage} />
          </>
        )}
      </Card>
      {exporting && <YamlDialog onClose={() => setExporting(false)} />}
    </>
  )
}

const HEAD = (
  <>
    <Th>Rule</Th>
    <Th from="md" className="w-1/3">
      Notifies
    </Th>

    <Th numeric from="sm" className="w-20">
      <Explained term tip="The flows that it covers. Where several rules match a flow, the most specific wins.">
        Flows
      </Explained>
    </Th>
    <Th numeric className="w-28">
      <Explained term tip="The longest that a message may wait on the broker.">
        SLA
      </Explained>
    </Th>
  </>
)

function RuleRow({ rule }: { rule: RuleView }): ReactNode {
  const { name, match, notify, owner, flows, slaSeconds, shadow, origin, ties } = rule
  return (
    <Tr className="h-14.5">
      <Td>
        <div className="flex items-center gap-2">
          <RowLink href={`/rules?${new URLSearchParams({ edit: name })}`}>{name}</RowLink>
          {origin === 'file' && (
            <Explained tip="The config file declares this. Change it there." className="-m-1.5 shrink-0 p-1.5">
              <Lock role="img" aria-label="From the config file" className="size-3 text-faint" />
            </Explained>
          )}
          {shadow && <Badge icon={FlaskConical}>Shadow</Badge>}
          {ties.length > 0 && (
            <Explained tip={ties.slice(0, 3).join(' ')} className="flex shrink-0">
              <Badge tone="warning" icon={TriangleAlert}>
                Tie
              </Badge>
            </Explained>
          )}
        </div>
        <p className="wrap-anywhere line-clamp-2 text-muted text-xs leading-5">
          <MatchWords match={match} />
        </p>
      </Td>
      <Td from="md" className="truncate text-muted">
        {shadow ? 'Nobody: it only records' : routeWords(notify, 'The default route')}
        {owner && <p className="truncate text-faint text-xs leading-5">Owner {owner}</p>}
      </Td>

      <Td numeric from="sm" className={flows === 0 ? 'font-medium text-warning' : 'text-muted'}>
        {flows === 0 ? 'none' : formatCount(flows)}
      </Td>
      <Td numeric className="font-semibold text-base">
        {formatSeconds(slaSeconds)}
      </Td>
    </Tr>
  )
}
