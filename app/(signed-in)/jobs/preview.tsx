'use client'

import type { ReactNode } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Fact, Facts } from '@/app/components/card.tsx'
import { Notice } from '@/app/components/notice.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { useMay } from '@/app/data/summary.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { JobView, PreviewView } from '@/lib/services/jobs/view.ts'
import { EditDiff } from './edit-diff.tsx'

const GUARANTEES: Record<PreviewView['guarantee'], [word: string, meaning: string]> = {
  'exactly-once': ['Exactly once', 'for consumers that read committed records, even across a crash'],
  'at-least-once': ['At least once', 'so a crash may repeat the last batch, with the same re-drive id'],
}

/** What a job will do, or did. Its warnings are shown only while they can still change someone's mind. */
export function PreviewFacts({ job, children }: { job: JobView; children?: ReactNode }): ReactNode {
  const { preview, state } = job
  const operator = useMay('operator')
  const sends = job.kind === 'redrive' && preview
  return (
    <div className="flex flex-col gap-3">
      <Facts>
        <Fact label={job.kind === 'restore' ? 'Into' : 'From'}>
          <span className="font-medium">{job.dlqName}</span> <span className="text-muted">on {job.source}</span>
        </Fact>
        {preview && <Fact label="Chosen">{preview.selection}</Fact>}
        {job.kind === 'skip' && (
          <Fact label="Copied first to">
            <span className="font-medium">{job.skip?.dlq ?? "Lagwise's archive"}</span>
            <span className="text-muted">, from where they can be {job.skip?.dlq ? 're-driven' : 'restored'}</span>
          </Fact>
        )}
        {job.note && <Fact label="Reason">{job.note}</Fact>}
        {sends && (
          <>
            <Fact label="To">
              {preview.targets.map((target) => (
                <Target key={target.name} target={target} />
              ))}
              {preview.withoutTarget > 0 && (
                <p className="font-medium text-warning">
                  No known origin for {formatCount(preview.withoutTarget, 'dead letter')}
                </p>
              )}
            </Fact>
            <Fact label="Delivery">
              <span className="font-medium">{GUARANTEES[job.guarantee ?? preview.guarantee][0]}</span>
              <span className="text-muted">, {GUARANTEES[job.guarantee ?? preview.guarantee][1]}</span>
            </Fact>
            <Fact label="Headers">
              <Names verb="removed" names={preview.headersRemoved.map(({ name }) => name)} />,{' '}
              <Names verb="added" names={preview.headersAdded} />
              <span className="text-muted">, and the rest left as they are</span>
            </Fact>
          </>
        )}
        {children}
      </Facts>
      {job.edited && operator && <EditDiff jobId={job.id} />}
      {state === 'preview' && preview?.blocker && (
        <Notice tone="critical" title="This cannot be started">
          {preview.blocker}
        </Notice>
      )}
      {state === 'preview' &&
        preview?.warnings.map(({ message }) => (
          <Notice key={message} tone="warning">
            {message}
          </Notice>
        ))}
    </div>
  )
}

function Target({ target }: { target: PreviewView['targets'][number] }): ReactNode {
  const { name, count, exists, consumers, otherGroups } = target
  return (
    <p>
      <span className="font-medium">{name}</span>{' '}
      <span className="text-muted">
        gets {formatCount(count)}
        {exists && consumers !== null && `, and has ${formatCount(consumers, 'consumer')}`}
        {otherGroups.length > 0 && `. Also read by ${otherGroups.join(', ')}`}
      </span>{' '}
      {!exists && <Badge tone="critical">Does not exist</Badge>}
    </p>
  )
}

function Names({ verb, names }: { verb: string; names: string[] }): ReactNode {
  if (names.length === 0) return `none ${verb}`
  return (
    <Explained term tip={<span className="whitespace-pre-line font-mono">{names.join('\n')}</span>}>
      {names.length} {verb}
    </Explained>
  )
}
