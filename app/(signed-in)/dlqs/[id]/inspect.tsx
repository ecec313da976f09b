'use client'

import { clsx } from 'clsx'
import { ScanSearch } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { useRefuses } from '@/app/data/brokers.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import { AccessNotice } from './access.tsx'

interface InspectProps {
  dlq: DlqDetailView
  scanning: boolean
}

export function FirstInspection({ dlq, scanning }: InspectProps): ReactNode {
  return (
    <Card>
      <Empty icon={ScanSearch} title={scanning ? 'Reading the DLQ' : 'Not inspected yet'}>
        Lagwise stores no message until someone asks. Inspecting copies the dead letters, groups them by cause and makes
        them searchable. The broker keeps the originals.
        {!scanning && (
          <div className="mt-5 text-left text-ink">
            <InspectForm dlq={dlq} />
          </div>
        )}
      </Empty>
    </Card>
  )
}

export function InspectAgain({ dlq, scanning }: InspectProps): ReactNode {
  const [asking, setAsking] = useState(false)
  return (
    <>
      <Button icon={ScanSearch} busy={scanning} onClick={() => setAsking(true)}>
        Inspect again
      </Button>
      <Dialog
        open={asking}
        onClose={() => setAsking(false)}
        title={`Inspect ${dlq.name} again`}
        description="Dead letters that have arrived since the last time are not listed until then."
      >
        <InspectForm dlq={dlq} onDone={() => setAsking(false)} />
      </Dialog>
    </>
  )
}

function InspectForm({ dlq: { id, source, access }, onDone }: { dlq: DlqDetailView; onDone?(): void }): ReactNode {
  const scan = useAction('POST /dlqs/{id}/scans', onDone)
  const allowRotation = access.mode === 'rotation'
  // Rotation republishes, as a re-drive does.
  const readOnly = useRefuses(source)('redrive')
  return (
    <div className="flex flex-col gap-3">
      <AccessNotice access={access} />
      <ErrorBox error={scan.error} />
      <div className={clsx('flex gap-2', onDone ? 'justify-end' : 'justify-center')}>
        {onDone && <Button onClick={onDone}>Cancel</Button>}
        <Button
          variant="primary"
          icon={ScanSearch}
          disabled={allowRotation ? readOnly : access.mode !== 'in-place'}
          busy={scan.isPending}
          onClick={() => scan.mutate({ id, allowRotation })}
        >
          {allowRotation ? 'Allow rotation and inspect' : 'Inspect'}
        </Button>
      </div>
    </div>
  )
}
