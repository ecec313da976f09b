'use client'

import { Check, FileCode, Lightbulb } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { Input } from '@/app/components/form.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { Table, Td, Th, Tr } from '@/app/components/table.tsx'
import { useAction } from '@/app/data/action.ts'
import { useRoute } from '@/app/data/live.ts'
import { pageInput } from '@/app/data/paging.ts'
import { useMay } from '@/app/data/summary.ts'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import { PAGE_SIZE } from './query.ts'
import { YamlDialog } from './yaml-dialog.tsx'

export function Suggestions({ page, onPage }: { page: number; onPage(page: number): void }): ReactNode {
  const { data, error } = useRoute('GET /rule-suggestions', pageInput(page, PAGE_SIZE), { everyMs: false })
  const [declined, setDeclined] = useState<ReadonlySet<string>>(new Set())
  const [slas, setSlas] = useState<Record<string, string>>({})
  const [exporting, setExporting] = useState(false)
  const accept = useAction('POST /rule-batches')
  const admin = useMay('admin')
  const items = data?.items ?? []
  const rules = items
    .filter(({ id }) => !declined.has(id))
    .map(({ id, rule }) => ({ ...rule, sla: slas[id] ?? rule.sla }))
  return (
    <div className="min-h-40">
      <div className="flex flex-col gap-3 px-4 pt-3 empty:hidden">
        <ErrorBox error={error ?? accept.error} />
        {accept.data && (
          <Notice tone="good" role="status" title={`Added ${formatCount(accept.data.created.length, 'rule')}`} />
        )}
      </div>
      {data && items.length === 0 && (
        <Empty icon={Lightbulb} title="Nothing to suggest">
          Lagwise suggests an SLA for a flow that has no rule and is not in trouble, once it has watched it for half an
          hour.
        </Empty>
      )}
      {items.length > 0 && (
        <>
          <div className="flex flex-wrap items-center gap-2 border-b px-4 py-3">
            <p className="grow basis-64 text-muted">
              These flows have no rule. Each SLA clears what the flow usually does: change it if its users expect more.
            </p>
            <Button icon={FileCode} disabled={rules.length === 0} onClick={() => setExporting(true)}>
              As YAML
            </Button>
            {admin && (
              <Button
                variant="primary"
                icon={Check}
                disabled={rules.length === 0}
                busy={accept.isPending}
                onClick={() => accept.mutate({ rules })}
              >
                Accept {formatCount(rules.length)}
              </Button>
            )}
          </div>
          <Table
            label="Suggestions"
            head={
              <>
                <Th className="w-10">
                  <span className="sr-only">Chosen</span>
                  <input
                    type="checkbox"
                    aria-label="Choose all"
                    className="size-4 align-middle"
                    checked={rules.length === items.length}
                    onChange={({ target }) => setDeclined(new Set(target.checked ? [] : items.map(({ id }) => id)))}
                  />
                </Th>
                <Th>Flow</Th>
                <Th numeric from="sm" className="w-28">
                  Usual peak
                </Th>
                <Th numeric className="w-28">
                  SLA
                </Th>
              </>
            }
          >
            {items.map(({ id, name, source, owner, reason, usualPeakSeconds, rule }) => (
              <Tr key={id}>
                <Td>
                  <input
                    type="checkbox"
                    aria-label={`Choose ${name}`}
                    className="size-4 align-middle"
                    checked={!declined.has(id)}
                    onChange={() => setDeclined(declined.symmetricDifference(new Set([id])))}
                  />
                </Td>
                <Td>
                  <p className="truncate font-medium">{name}</p>
                  <p className="text-faint text-xs leading-5">{[source, owner, reason].filter(Boolean).join(' · ')}</p>
                </Td>
                <Td numeric from="sm" className="text-muted">
                  {formatSeconds(usualPeakSeconds)}
                </Td>
                <Td numeric>
                  <Input
                    aria-label={`SLA of ${name}`}
                    className="w-20 text-right font-semibold"
                    value={slas[id] ?? rule.sla}
                    onChange={({ target }) => setSlas({ ...slas, [id]: target.value })}
                  />
                </Td>
              </Tr>
            ))}
          </Table>
        </>
      )}
      <Pager page={page} size={PAGE_SIZE} total={data?.total ?? 0} onPage={onPage} />
      {exporting && <YamlDialog rules={rules} onClose={() => setExporting(false)} />}
    </div>
  )
}
