'use client'

import { clsx } from 'clsx'
import { RotateCcw, Timer, Wrench } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { FoldButton } from '@/app/components/fold-button.tsx'
import { HeldHeight } from '@/app/components/held-height.tsx'
import { StatusBadge, type StatusLook } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { useSteadyRows } from '@/app/data/steady.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { CauseView } from '@/lib/services/dlqs/view.ts'
import { Histogram, spanOf, type TimeSpan } from './histogram.tsx'
import type { Selection } from './query.ts'
import { shortException, shortFrame } from './words.ts'

/** Leaves the first messages on the screen. */
const UNFOLDED = 5

const HINTS: Record<CauseView['hint']['kind'], StatusLook | null> = {
  transient: { word: 'Looks transient', tone: 'good', icon: Timer },
  permanent: { word: 'Fix first', tone: 'warning', icon: Wrench },
  unknown: null,
}

interface CausesProps {
  seed: Seed<'GET /dlqs/{id}/causes'>
  /** Whether someone is pointing at the messages below. */
  held: boolean
  chosen: string
  onChoose(cause: string | null): void
  /** Absent on a read-only source. */
  onRedrive?(select: Selection): void
}

export function Causes({ seed, held, chosen, ...actions }: CausesProps): ReactNode {
  const { data } = useLive(seed)
  const { rows, hasLeft, holdProps } = useSteadyRows(data.items, ({ id }) => id)
  const [unfolded, setUnfolded] = useState(false)
  if (rows.length === 0) return null
  const shown = rows.filter(({ id }, index) => unfolded || index < UNFOLDED || id === chosen)
  const span = spanOf(shown)
  return (
    <HeldHeight held={held}>
      <Card flush title={formatCount(data.total, 'cause')}>
        <ul aria-label="Causes" className="divide-y" {...holdProps}>
          {shown.map((cause) => (
            <Cause
              key={cause.id}
              cause={hasLeft(cause) ? { ...cause, count: 0, histogram: null } : cause}
              span={span}
              chosen={cause.id === chosen}
              {...actions}
            />
          ))}
        </ul>
        {rows.length > UNFOLDED && (
          <FoldButton folded={!unfolded} onToggle={() => setUnfolded(!unfolded)}>
            Show{' '}
            {unfolded ? `the ${UNFOLDED} largest` : rows.length < data.total ? `the ${rows.length} largest` : 'all'}
          </FoldButton>
        )}
      </Card>
    </HeldHeight>
  )
}

function Cause({
  cause,
  span,
  chosen,
  onChoose,
  onRedrive,
}: { cause: CauseView; span: TimeSpan; chosen: boolean } & Pick<CausesProps, 'onChoose' | 'onRedrive'>): ReactNode {
  const { id, exception, rootException, message, topFrame, count, hint, firstSeenAt, lastSeenAt } = cause
  const chain = [exception, rootException].flatMap((name) => (name ? shortException(name) : []))
  const title = chain.join(' ← ') || message
  const look = HINTS[hint.kind]
  return (
    <li
      className={clsx(
        'relative flex items-center gap-3 px-4 py-2.5 @3xl:gap-5',
        chosen ? 'bg-accent/8 shadow-[inset_2px_0_var(--accent)]' : 'hover:bg-sunken/70',
      )}
    >
      <div className="min-w-0 grow">
        <div className="flex min-h-5.5 items-center gap-x-2 @max-md:flex-wrap">
          <button
            type="button"
            data-row
            aria-pressed={chosen}
            onClick={() => onChoose(chosen ? null : id)}
            className="scroll-my-24 truncate rounded-xs font-semibold after:absolute after:inset-0"
          >
            {title}
          </button>
          {look && (
            <Explained tip={hint.reason} className="flex shrink-0">
              <StatusBadge look={look} />
            </Explained>
          )}
          <span className="flex-1 truncate font-mono text-faint text-xs @max-3xl:hidden">
            {topFrame && shortFrame(topFrame)}
          </span>
        </div>
        <p className="wrap-anywhere line-clamp-2 text-muted">
          {exception ? message : 'The message does not name an exception'}
        </p>
      </div>
      <p className="w-36 shrink-0 text-faint text-xs leading-5 @max-4xl:hidden">
        {lastSeenAt && firstSeenAt && (
          <>
            last <RelativeTime at={lastSeenAt} />
            <br />
            first <RelativeTime at={firstSeenAt} />
          </>
        )}
      </p>
      <Histogram histogram={cause.histogram} span={span} className="h-8 w-32 shrink-0 @max-2xl:hidden" />
      <span className="shrink-0 text-right font-semibold text-base tabular-nums @2xl:min-w-16">
        {formatCount(count)}
      </span>
      <Button
        size="sm"
        icon={RotateCcw}
        aria-label={`Re-drive ${title}`}
        disabled={count === 0 || !onRedrive}
        className="relative"
        onClick={() => onRedrive?.({ cause: id })}
      >
        <span className="@max-md:hidden">Re-drive</span>
      </Button>
    </li>
  )
}
