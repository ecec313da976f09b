'use client'

import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { Checkbox, Field, Form, Input } from '@/app/components/form.tsx'
import { api } from '@/lib/api/client.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import type { MessageDetailView } from '@/lib/services/dlqs/view.ts'
import { EditFields, type Edits, editOf } from './edit-fields.tsx'
import { type JobDialogProps, PreviewDialog, usePreview } from './preview-dialog.tsx'
import type { Selection } from './query.ts'

type Options = Omit<RouteInput<'POST /dlqs/{id}/redrives'>, 'id' | 'select'>

/** Each is offered once the preview has warned of what it would leave out. */
const OMISSIONS = [
  {
    option: 'skipDuplicates',
    warning: 'duplicates',
    label: 'Leave out duplicates',
    hint: 'Of dead letters with one message id, only the first is sent.',
  },
  {
    option: 'skipSuperseded',
    warning: 'superseded',
    label: 'Leave out superseded records',
    hint: 'A record is not sent if its key has a later one in the target.',
  },
] as const

interface RedriveDialogProps extends JobDialogProps {
  select: Selection
  /** The one selected message, if it is to be edited first. */
  toEdit?: MessageDetailView
}

export function RedriveDialog({ select, toEdit, ...dialog }: RedriveDialogProps): ReactNode {
  const { id, vhost, access, rememberedTarget } = dialog.dlq
  const [edits, setEdits] = useState<Edits>({ body: toEdit?.body.text ?? '', headers: [] })
  const preview = usePreview<Options>(
    {
      allowRotation: access.mode === 'rotation',
      target: rememberedTarget,
      skipDuplicates: false,
      skipSuperseded: false,
    },
    (options) => api('POST /dlqs/{id}/redrives', { id, select, edit: toEdit && editOf(toEdit, edits), ...options }),
  )
  const { job, options, isPending, error } = preview
  const [typed, setTyped] = useState(rememberedTarget ?? '')
  const target = typed.trim() || null
  const unapplied = target !== options.target
  const offered = OMISSIONS.filter(
    ({ option, warning }) => options[option] || job?.preview?.warnings.some(({ code }) => code === warning),
  )
  return (
    <PreviewDialog
      {...dialog}
      kind="redrive"
      preview={preview}
      unapplied={unapplied}
      questions={toEdit && <EditFields message={toEdit} edits={edits} onChange={setEdits} />}
    >
      {offered.map(({ option, label, hint }) => (
        <Checkbox
          key={option}
          label={label}
          hint={hint}
          checked={options[option]}
          disabled={isPending}
          onChange={(event) => preview.ask({ ...options, [option]: event.target.checked })}
        />
      ))}
      <Disclosure
        summary="Send somewhere else"
        open={Boolean(rememberedTarget || job?.preview?.withoutTarget || options.target)}
      >
        <Form error={error} onSubmit={() => preview.ask({ ...options, target })}>
          <Field
            name="target"
            label={vhost === undefined ? 'Target topic' : 'Target queue'}
            hint={
              rememberedTarget && target === rememberedTarget
                ? 'The last re-drive went here. Empty it to send each back to where it failed.'
                : 'Left empty, each goes back to where it failed.'
            }
          >
            <div className="flex gap-2">
              <Input className="w-0 grow" value={typed} onChange={(event) => setTyped(event.target.value)} />
              <Button type="submit" variant={unapplied ? 'primary' : 'secondary'} busy={isPending}>
                Preview again
              </Button>
            </div>
          </Field>
        </Form>
      </Disclosure>
    </PreviewDialog>
  )
}
