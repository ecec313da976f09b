'use client'

import { ScanSearch } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { useMay } from '@/app/data/summary.ts'
import type { DlqDetailView } from '@/lib/services/dlqs/view.ts'
import { RotationConsent } from '../../jobs/rotation-consent.tsx'

interface InspectProps {
  dlq: DlqDetailView
  scanning: boolean
}

const HOW = {
  'in-place': { tone: 'good', title: 'It is read in place' },
  rotation: { tone: 'warning', title: 'It can only be read by rotation' },
  refused: { tone: 'critical', title: 'It cannot be read safely' },
  unreachable: { tone: 'unknown', title: 'The broker is not answering' },
} as const

export function FirstInspection({ dlq, scanning }: InspectProps): ReactNode {
  const operator = useMay('operator')
  return (
    <Card>
      <Empty icon={ScanSearch} title={scanning ? 'Reading the DLQ' : 'Not inspected yet'}>
        Lagwise stores no message until someone asks. Inspecting copies the dead letters, groups them by cause and makes
        them searchable. The broker keeps the originals.
        {!scanning && (
          <div className="mt-5 text-left text-ink">
            {operator ? <InspectForm dlq={dlq} /> : <Notice title="Ask an operator to inspect it." />}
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
        <InspectForm dlq={dlq} onStarted={() => setAsking(false)} />
      </Dialog>
    </>
  )
}

function InspectForm({ dlq: { id, access }, onStarted }: { dlq: DlqDetailView; onStarted?(): void }): ReactNode {
  const [allowRotation, setAllowRotation] = useState(false)
  const scan = useAction('POST /dlqs/{id}/scans', onStarted)
  const allowed = access.mode === 'in-place' || (access.mode === 'rotation' && allowRotation)
  return (
    <div className="flex flex-col gap-3">
      <Notice {...HOW[access.mode]}>
        {[access.reason, ...access.warnings].map((sentence) => (
          <p key={sentence} className="mt-1">
            {sentence}
          </p>
        ))}
      </Notice>
      {access.mode === 'rotation' && <RotationConsent given={allowRotation} onChange={setAllowRotation} />}
      <ErrorBox error={scan.error} />
      <Button
        variant="primary"
        icon={ScanSearch}
        disabled={!allowed}
        busy={scan.isPending}
        onClick={() => scan.mutate({ id, allowRotation })}
      >
        Inspect
      </Button>
    </div>
  )
}
