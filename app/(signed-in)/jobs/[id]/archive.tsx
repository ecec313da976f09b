'use client'

import { Archive, ArchiveRestore, Trash2 } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { useMay } from '@/app/data/summary.ts'

/** What can be done with the dead letters that an ended discard or skip put away. */
export function DiscardArchive({ jobId: id, restorable }: { jobId: string; restorable: boolean }): ReactNode {
  const router = useRouter()
  const [deleting, setDeleting] = useState(false)
  const restore = useAction('POST /jobs/{id}/restores', (job) => router.push(`/jobs/${job.id}`))
  const remove = useAction('DELETE /jobs/{id}/archive', () => setDeleting(false))
  const admin = useMay('admin')
  if (remove.isSuccess) return <Notice role="status" icon={Archive} title="The archive has been deleted" />
  return (
    <>
      <Notice
        icon={Archive}
        action={
          <div className="flex flex-wrap gap-2">
            <Button
              size="sm"
              icon={ArchiveRestore}
              disabled={!restorable}
              busy={restore.isPending}
              onClick={() => restore.mutate({ id })}
            >
              Restore
            </Button>
            {admin && (
              <Button size="sm" icon={Trash2} onClick={() => setDeleting(true)}>
                Delete the archive
              </Button>
            )}
          </div>
        }
      >
        What this job took is archived. Restoring puts it back where it was taken from.
      </Notice>
      <ErrorBox error={restore.error} />
      <ConfirmDialog
        open={deleting}
        onClose={() => setDeleting(false)}
        title="Delete the archive?"
        description="It may be the only copy of these dead letters. They cannot be restored afterwards."
        confirm="Delete for good"
        danger
        action={remove}
        onConfirm={() => remove.mutate({ id })}
      />
    </>
  )
}
