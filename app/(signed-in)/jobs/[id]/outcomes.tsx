'use client'

import { CircleCheck, CircleDashed, CircleHelp, CircleMinus, CircleX } from 'lucide-react'
import { parseAsStringLiteral, useQueryStates } from 'nuqs'
import type { ReactNode } from 'react'
import { Card } from '@/app/components/card.tsx'
import { CursorPager } from '@/app/components/cursor-pager.tsx'
import { Select } from '@/app/components/form.tsx'
import { StatusBadge, type StatusLook } from '@/app/components/status.tsx'
import { RowLink, Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { useRoute } from '@/app/data/live.ts'
import { parseAsTrail } from '@/app/data/paging.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import type { JobView, OutcomeView } from '@/lib/services/jobs/view.ts'
import { positionOf } from '../../dlqs/[id]/words.ts'

const RESULTS: Record<OutcomeView['result'], StatusLook> = {
  succeeded: { word: 'Succeeded', tone: 'good', icon: CircleCheck },
  failed: { word: 'Failed', tone: 'critical', icon: CircleX },
  missing: { word: 'Missing', tone: 'warning', icon: CircleHelp },
  skipped: { word: 'Skipped', tone: 'neutral', icon: CircleMinus },
  pending: { word: 'Not reached', tone: 'neutral', icon: CircleDashed },
}

const NAMES = Object.keys(RESULTS) as OutcomeView['result'][]

const outcomesQuery = { result: parseAsStringLiteral(NAMES), after: parseAsTrail }

export function Outcomes({ job }: { job: JobView }): ReactNode {
  const [{ result, after }, setQuery] = useQueryStates(outcomesQuery, { history: 'push' })
  const input = { id: job.id, result: result ?? undefined, limit: 50, cursor: after.at(-1) }
  const { data, error, outdated } = useRoute('GET /jobs/{id}/outcomes', input)
  const view = JSON.stringify([input, outdated])
  const { rows, holdProps } = useSteadyRows(data?.items ?? [], ({ messageId }) => messageId, view)
  return (
    <Card
      flush
      title={job.skip ? 'Each record' : 'Each dead letter'}
      actions={
        <Select
          aria-label="Outcome"
          value={result ?? ''}
          onChange={({ target }) =>
            setQuery({ result: NAMES.find((name) => name === target.value) ?? null, after: null })
          }
        >
          <option value="">Every outcome</option>
          {NAMES.map((name) => (
            <option key={name} value={name}>
              {RESULTS[name].word}
            </option>
          ))}
        </Select>
      }
    >
      {rows.length > 0 ? (
        <Table
          label="Outcomes"
          {...holdProps}
          head={
            <>
              <Th>{job.skip ? 'Record' : 'Dead letter'}</Th>
              <Th className="w-36">Outcome</Th>
            </>
          }
        >
          {rows.map((outcome) => (
            <Tr key={outcome.messageId}>
              <Td>
                {job.skip ? (
                  <p className="font-medium first-letter:uppercase">{positionOf(outcome)}</p>
                ) : (
                  <RowLink href={`/dlqs/${job.dlqId}?message=${outcome.messageId}`} className="first-letter:uppercase">
                    {positionOf(outcome) ?? `Number ${outcome.messageId}`}
                  </RowLink>
                )}
                {outcome.reason && <p className="wrap-anywhere text-muted">{outcome.reason}</p>}
              </Td>
              <Td>
                <StatusBadge look={RESULTS[outcome.result]} plain />
              </Td>
            </Tr>
          ))}
        </Table>
      ) : (
        <p className="h-20 content-center text-center text-muted">{data ? 'None had this outcome.' : error?.message}</p>
      )}
      <CursorPager trail={after} nextCursor={data?.nextCursor ?? null} onTrail={(after) => setQuery({ after })} />
    </Card>
  )
}
