'use client'

import { LoaderCircle, SearchX, TextSearch } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { Empty } from '@/app/components/empty.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useRoute } from '@/app/data/live.ts'
import { useSettled } from '@/app/data/settled.ts'
import { formatCount } from '@/lib/lag/words.ts'
import { CLOSED_STATE, shortException } from './[id]/words.ts'

const SHORTEST = 3
/** The server gives up after 20 s, and answers with what it has. */
const TIMEOUT_MS = 30_000

/** Answers "where did this order go?" without knowing which DLQ to open. */
export function Lookup({ text }: { text: string }): ReactNode {
  const q = useSettled(text.trim(), 400)
  const enabled = q.length >= SHORTEST
  const options = { enabled, everyMs: false, timeoutMs: TIMEOUT_MS } as const
  const { data, error, outdated } = useRoute('GET /dead-letters', { q }, options)
  if (!enabled) {
    return (
      <Empty icon={TextSearch} title="Where did a message go?">
        Paste an order number, or a correlation, trace or message id. Lagwise looks for it in every DLQ that has been
        inspected.
      </Empty>
    )
  }
  if (!error && (!data || outdated)) {
    return (
      <p role="status" className="flex h-40 items-center justify-center gap-2 text-muted">
        <LoaderCircle className="size-4 animate-spin" /> Looking
      </p>
    )
  }
  return (
    <>
      <div className="flex flex-col gap-2 border-b p-3 empty:hidden">
        <ErrorBox error={error} />
        {data && data.unscanned.length > 0 && (
          <Notice tone="unknown">
            This leaves out {formatCount(data.unscanned.length, 'DLQ')} that nobody has inspected.
          </Notice>
        )}
        {data?.totalIsExact === false && (
          <Notice tone="warning">The search stopped early, so there may be more.</Notice>
        )}
      </div>
      {data?.total === 0 && (
        <Empty icon={SearchX} title="No dead letter holds that">
          The search looks at keys, bodies, headers and errors, in any case, and not at what is masked.
        </Empty>
      )}
      <ul aria-label="Dead letters" className="divide-y">
        {data?.items.map(({ id, dlqId, dlqName, source, state, exception, error, body, failedAt }) => (
          <li key={dlqId + id} className="relative px-4 py-2 hover:bg-sunken/70">
            <div className="flex items-center gap-2">
              <Link
                data-row
                href={`/dlqs/${dlqId}?message=${id}`}
                prefetch={false}
                className="scroll-my-24 truncate rounded-xs font-medium after:absolute after:inset-0"
              >
                {dlqName} <span className="font-normal text-faint">on {source}</span>
              </Link>
              {state !== 'open' && <StatusBadge look={CLOSED_STATE[state]} />}
              <span className="ml-auto shrink-0 text-faint text-xs">{failedAt && <RelativeTime at={failedAt} />}</span>
            </div>
            <p className="truncate text-muted">
              {[exception && shortException(exception), error].filter(Boolean).join(': ')}
            </p>
            <p className="truncate font-mono text-faint text-xs leading-5">{body.text}</p>
          </li>
        ))}
      </ul>
    </>
  )
}
