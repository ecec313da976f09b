'use client'

import { Archive } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { useMay } from '@/app/data/summary.ts'
import type { FlowView } from '@/lib/services/flows/view.ts'

export function RetireButton({ flow }: { flow: FlowView }): ReactNode {
  const [asking, setAsking] = useState(false)
  const retire = useAction('PUT /flows/{id}/retired', () => setAsking(false))
  return (
    <>
      {!flow.retired && !flow.consumers && !flow.lastKnown && (
        <Button icon={Archive} onClick={() => setAsking(true)}>
          Retire
        </Button>
      )}
      <ConfirmDialog
        open={asking}
        onClose={() => setAsking(false)}
        title={`Retire ${flow.name}?`}
        description="Do this if nobody will consume it again. It leaves the overview and raises no alerts, until it is restored or is consumed after all. Nothing changes on the broker."
        confirm="Retire flow"
        action={retire}
        onConfirm={() => retire.mutate({ id: flow.id })}
      />
    </>
  )
}

export function RetiredNotice({ flow }: { flow: FlowView }): ReactNode {
  const restore = useAction('DELETE /flows/{id}/retired')
  const operator = useMay('operator', flow)
  if (!flow.retired) return null
  return (
    <>
      <Notice
        icon={Archive}
        title="This flow is retired"
        action={
          operator && (
            <Button busy={restore.isPending} onClick={() => restore.mutate({ id: flow.id })}>
              Restore
            </Button>
          )
        }
      >
        It is left out of the overview and raises no alerts.
      </Notice>
      <ErrorBox error={restore.error} />
    </>
  )
}
