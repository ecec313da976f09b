'use client'

import { LoaderCircle, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Field, Form, Select, textOf } from '@/app/components/form.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { useRefuses } from '@/app/data/brokers.ts'
import { useRoute } from '@/app/data/live.ts'
import { api } from '@/lib/api/client.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { RecordsView } from '@/lib/services/skips/records.ts'
import { usePreview } from '../../dlqs/[id]/preview-dialog.tsx'
import { PreviewFacts } from '../../jobs/preview.tsx'
import { ReadOnlyNotice } from '../../jobs/read-only.tsx'
import { StartForm } from '../../jobs/start-form.tsx'
import { SuspectList } from './suspect-list.tsx'

const READ_WITHIN_MS = 60_000

interface SuspectsProps {
  flowId: string
  source: string
  partition: number
  onClose(): void
}

/** The records that a partition stands at, the choice of one, and the preview of skipping it. */
export function Suspects({ flowId: id, source, partition, onClose }: SuspectsProps): ReactNode {
  const { data, error } = useRoute(
    'GET /flows/{id}/partitions/{partition}/records',
    { id, partition },
    { everyMs: false, timeoutMs: READ_WITHIN_MS },
  )
  const [picked, pick] = useState<string>()
  const preview = usePreview<{ through: string; dlq?: string | null }>({ through: '' }, (options) =>
    api('POST /flows/{id}/skips', { id, partition, ...options }),
  )
  const readOnly = useRefuses(source)('skip')
  const top = useRef<HTMLDivElement>(null)
  useEffect(() => top.current?.focus(), [])
  const records = data?.items ?? []
  const chosen = records.find(({ offset }) => offset === picked) ?? records.find(({ suspect }) => suspect)
  const { job } = preview
  function close(): void {
    preview.withdraw()
    onClose()
  }
  return (
    <div ref={top} tabIndex={-1} className="scroll-my-24 outline-none">
      <Card
        title={job ? `Skip ${formatCount(job.counts.total, 'record')}` : `Partition ${partition}, from its commit`}
        description={job ? 'Nothing is skipped until you start it.' : data && summaryOf(data)}
        actions={<Button variant="ghost" icon={X} aria-label="Close the records" onClick={close} />}
      >
        <div className="flex flex-col gap-4">
          {job && <PreviewFacts job={job} />}
          {job && <StartForm job={job} cancelLabel="Back" onCancel={preview.withdraw} onStarted={onClose} />}
          {!job && <ErrorBox error={error} />}
          {!data && !error && (
            <p role="status" className="flex h-24 items-center justify-center gap-2 text-muted">
              <LoaderCircle className="size-4 animate-spin" /> Reading from the commit
            </p>
          )}
          {!job && records.length > 0 && <SuspectList records={records} chosen={chosen} onChoose={pick} />}
          {!job && data?.damage && <Notice tone="critical">{data.damage}</Notice>}
          {!job && data && chosen && (
            <Form
              error={preview.error}
              onSubmit={(form) => preview.ask({ through: chosen.offset, dlq: textOf(form, 'dlq') || null })}
            >
              <ErrorBox error={preview.error} />
              <ReadOnlyNotice source={source} job="skip" />
              <div className="flex flex-wrap items-end justify-end gap-3">
                <Field name="dlq" label="Copy what is skipped to" className="min-w-0">
                  <Select defaultValue={preview.options.dlq === null ? '' : preview.options.dlq}>
                    {data.dlqs.map((name) => (
                      <option key={name}>{name}</option>
                    ))}
                    <option value="">Lagwise's archive</option>
                  </Select>
                </Field>
                <Button type="submit" variant="primary" busy={preview.isPending} disabled={readOnly}>
                  Preview skipping through {chosen.offset}
                </Button>
              </div>
            </Form>
          )}
        </div>
      </Card>
    </div>
  )
}

function summaryOf({ items, atEnd, committed }: RecordsView): string {
  if (items.length === 0) return `No record can be read from offset ${committed}.`
  const flagged = items.filter(({ suspect }) => suspect).length
  const among = `the ${atEnd ? '' : 'next '}${formatCount(items.length, 'record')}`
  const found =
    flagged > 0
      ? `${formatCount(flagged)} of ${among} ${flagged === 1 ? 'looks' : 'look'} undecodable.`
      : `Nothing looks undecodable in ${among}, so look for the offset in the consumer's log.`
  return `${found} Commits are batched, so the first may be innocent. Choose the last one to skip.`
}
