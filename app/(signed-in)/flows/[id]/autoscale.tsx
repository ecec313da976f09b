'use client'

import { Scaling } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { CodeBlock } from '@/app/components/code-block.tsx'
import { CopyButton } from '@/app/components/copy-button.tsx'
import { Dialog, DialogActions } from '@/app/components/dialog.tsx'
import { Field, Input } from '@/app/components/form.tsx'
import { Notice } from '@/app/components/notice.tsx'
import { useRoute } from '@/app/data/live.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'
import { scaledObject } from './scaled-object.ts'

export function AutoscaleButton({ flow }: { flow: FlowDetailView }): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button icon={Scaling} onClick={() => setOpen(true)}>
        Autoscale
      </Button>
      <Dialog
        open={open}
        onClose={() => setOpen(false)}
        width="lg"
        title="Autoscale with KEDA"
        description={`KEDA asks Lagwise how many replicas this ${flow.group ? 'group needs, over all its topics' : 'queue needs'}. Put a viewer's API token under the key token in a Secret named lagwise-token, and check that the cluster can reach this URL.`}
      >
        <Manifest flow={flow} />
      </Dialog>
    </>
  )
}

function Manifest({ flow }: { flow: FlowDetailView }): ReactNode {
  const [consumersPerReplica, setPerReplica] = useState(1)
  const { id, source, group = '' } = flow
  const ofGroup = useRoute('GET /replicas', { source, group, consumersPerReplica }, { enabled: group !== '' })
  const ofQueue = useRoute('GET /flows/{id}/replicas', { id, consumersPerReplica }, { enabled: group === '' })
  const { data, error } = group ? ofGroup : ofQueue
  const text = scaledObject(flow, location.origin, consumersPerReplica)
  return (
    <div className="flex flex-col gap-3">
      <Field
        name="consumersPerReplica"
        label="Consumers in one replica"
        hint="Your listener's concurrency. Set too low, it makes the replicas grow to their maximum."
      >
        <Input
          type="number"
          min={1}
          defaultValue={1}
          className="w-26"
          onChange={({ target }) => setPerReplica(Math.max(1, Math.floor(target.valueAsNumber) || 1))}
        />
      </Field>
      {error ? (
        <Notice tone="unknown" title="KEDA would change nothing now.">
          {error.message}
        </Notice>
      ) : (
        <Notice tone="info" title={data ? `KEDA would run ${formatCount(data.desiredReplicas, 'replica')} now.` : '…'}>
          {data?.reason}
        </Notice>
      )}
      <CodeBlock text={text} />
      <DialogActions>
        <CopyButton variant="primary" text={text}>
          Copy
        </CopyButton>
      </DialogActions>
    </div>
  )
}
