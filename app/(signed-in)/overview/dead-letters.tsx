'use client'

import { Inbox } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { formatCount } from '@/lib/lag/words.ts'

/** Dead letters wait for a person, not for a countdown. */
const EVERY_MS = 20_000

/** The fullest DLQs. A flow that dead-letters is on time, so no row above would tell of them. */
export function DeadLetters({ seed }: { seed: Seed<'GET /dlqs'> }): ReactNode {
  const { items, total } = useLive(seed, seed.input, { everyMs: EVERY_MS }).data
  const holding = items.filter(({ open }) => open)
  if (holding.length === 0) return null
  return (
    <section aria-label="Fullest DLQs" className="flex flex-wrap items-center gap-x-5 gap-y-1 border-t px-4 py-2.5">
      <span className="flex items-center gap-2 text-muted max-sm:basis-full sm:w-40">
        <Inbox className="size-4" /> Open dead letters
      </span>
      {holding.map(({ id, name, open, openIsExact }) => (
        <Link key={id} href={`/dlqs/${id}`} prefetch={false} className="group flex min-w-0 max-w-72 gap-1.5 rounded-xs">
          <span className="truncate font-medium group-hover:underline">{name}</span>
          <span className="whitespace-nowrap text-muted tabular-nums">
            {!openIsExact && '≤ '}
            {formatCount(open ?? 0)}
          </span>
        </Link>
      ))}
      {holding.length === items.length && total > items.length && (
        <Link href="/dlqs" prefetch={false} className="link">
          All {formatCount(total, 'DLQ')}
        </Link>
      )}
    </section>
  )
}
