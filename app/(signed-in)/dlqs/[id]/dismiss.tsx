'use client'

import { useMutation } from '@tanstack/react-query'
import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { api } from '@/lib/api/client.ts'
import type { DlqView } from '@/lib/services/dlqs/view.ts'

export function DismissButton({ dlq: { source, name, vhost } }: { dlq: DlqView }): ReactNode {
  const router = useRouter()
  const [asking, setAsking] = useState(false)
  // Not `useAction`, which would refresh this page just as its DLQ goes.
  const dismiss = useMutation({
    mutationFn: () => api('POST /dlq-marks', { source, name, vhost, isDlq: false }),
    onSuccess: () => router.push('/dlqs?view=marks'),
  })
  return (
    <>
      <Button onClick={() => setAsking(true)}>Not a DLQ</Button>
      <ConfirmDialog
        open={asking}
        onClose={() => setAsking(false)}
        title={`Dismiss ${name}?`}
        description="Lagwise stops treating it as a DLQ, and warning of what lands in it. Nothing changes on the broker, and this can be undone."
        confirm="Dismiss"
        action={dismiss}
        onConfirm={() => dismiss.mutate()}
      />
    </>
  )
}
