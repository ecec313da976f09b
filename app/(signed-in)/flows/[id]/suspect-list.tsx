'use client'

import { clsx } from 'clsx'
import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { formatCount } from '@/lib/lag/words.ts'
import type { RecordView } from '@/lib/services/skips/records.ts'
import { Content, Pairs } from '../../dlqs/[id]/message-detail.tsx'

/** Until all are asked for: this many from the commit, and as many of the flagged ones. */
const FEW = 8

interface SuspectListProps {
  records: RecordView[]
  chosen: RecordView | undefined
  onChoose(offset: string): void
}

export function SuspectList({ records, chosen, onChoose }: SuspectListProps): ReactNode {
  const [all, setAll] = useState(false)
  const flagged = records.filter(({ suspect }) => suspect).slice(0, FEW)
  const listed = records.filter((record, at) => all || at < FEW || record === chosen || flagged.includes(record))
  return (
    <div className="grid items-start gap-4 lg:grid-cols-2">
      <div className="flex min-w-0 flex-col items-start gap-2">
        <div
          role="radiogroup"
          aria-label="Last record to skip"
          className="max-h-96 w-full divide-y overflow-y-auto rounded-md border"
        >
          {listed.map((record) => (
            <label
              key={record.offset}
              className={clsx(
                'flex min-h-9 cursor-pointer items-center gap-3 px-3 hover:bg-sunken',
                chosen && BigInt(record.offset) <= BigInt(chosen.offset) && 'bg-sunken',
              )}
            >
              <input
                type="radio"
                name="through"
                className="shrink-0 accent-accent"
                checked={record === chosen}
                onChange={() => onChoose(record.offset)}
              />
              <span className="font-medium font-mono text-xs">{record.offset}</span>
              <span className="min-w-0 grow truncate font-mono text-muted text-xs">
                {record.body.text.slice(0, 200) || record.body.format}
              </span>
              {record.suspect && (
                <Badge tone="critical" icon={TriangleAlert}>
                  Suspect
                </Badge>
              )}
            </label>
          ))}
        </div>
        {listed.length < records.length && (
          <button type="button" className="link min-h-6" onClick={() => setAll(true)}>
            Show all {formatCount(records.length)}
          </button>
        )}
      </div>
      {chosen && (
        <section aria-label="Chosen record" className="flex min-w-0 flex-col gap-3">
          <p className="wrap-anywhere">
            <span className="font-semibold">Offset {chosen.offset}</span>{' '}
            <span className="text-muted">{chosen.timestamp && <AbsoluteTime at={chosen.timestamp} />}</span>
            {chosen.suspect && <span className="block font-medium text-critical">{chosen.suspect}</span>}
          </p>
          <Content title="Key" content={chosen.key} />
          <Content title="Body" content={chosen.body} />
          <Pairs title="Headers" pairs={chosen.headers} />
        </section>
      )}
    </div>
  )
}
