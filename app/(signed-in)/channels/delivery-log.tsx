'use client'

import { ScrollText } from 'lucide-react'
import { parseAsInteger, useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Dialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useRoute } from '@/app/data/live.ts'
import { pageInput } from '@/app/data/paging.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { DELIVERY_STATE } from './looks.ts'

const PAGE_SIZE = 20

export function DeliveryLog({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const [page, setPage] = useQueryState('page', parseAsInteger.withDefault(1))
  const { data, error, outdated } = useRoute('GET /channels/{name}/deliveries', { name, ...pageInput(page, PAGE_SIZE) })
  const { rows, holdProps } = useSteadyRows(data?.items ?? [], ({ id }) => id, `${page} ${outdated}`)
  function close(): void {
    void setPage(null)
    onClose()
  }
  return (
    <Dialog open onClose={close} width="xl" title={`Sent to ${name}`} description="The last 90 days, newest first.">
      <ErrorBox error={error} />
      <div className="-mx-4 -mb-3 min-h-24">
        {data?.total === 0 && (
          <Empty icon={ScrollText} title="Nothing has been sent yet">
            A test shows whether a page would get through.
          </Empty>
        )}
        <ul aria-label="Deliveries" className="divide-y" {...holdProps}>
          {rows.map(({ id, state, summary, attempts, detail, createdAt, nextAttemptAt }) => (
            <li key={id} className="flex gap-x-4 px-4 py-2 max-sm:flex-wrap">
              <div className="flex h-5 w-24 shrink-0">
                <StatusBadge look={DELIVERY_STATE[state]} plain />
              </div>
              <div className="wrap-anywhere min-w-0 grow max-sm:order-last max-sm:basis-full">
                <p className="font-medium">{summary}</p>
                <p className="text-faint text-xs leading-5">
                  {[detail, attempts > 1 && `${attempts} attempts`].filter(Boolean).join(' · ')}
                  {state === 'retrying' && nextAttemptAt && (
                    <>
                      {' · next '}
                      <RelativeTime at={nextAttemptAt} />
                    </>
                  )}
                </p>
              </div>
              <span className="ml-auto text-muted">
                <RelativeTime at={createdAt} />
              </span>
            </li>
          ))}
        </ul>
        <Pager page={page} size={PAGE_SIZE} total={data?.total ?? 0} onPage={setPage} />
      </div>
    </Dialog>
  )
}
