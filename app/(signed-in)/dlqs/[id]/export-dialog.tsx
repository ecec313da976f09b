'use client'

import { Download } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Dialog, DialogActions } from '@/app/components/dialog.tsx'
import { Checkbox } from '@/app/components/form.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { useMay } from '@/app/data/summary.ts'
import type { DlqView } from '@/lib/services/dlqs/view.ts'
import type { Selection } from './query.ts'
import { namesOf } from './use-dlq.ts'

const FORMATS = [
  { value: 'jsonl', label: 'JSON Lines', about: 'Keys, bodies and headers in full, for a script.' },
  { value: 'csv', label: 'CSV', about: 'A row for each, with long values cut short, for a spreadsheet.' },
] as const

interface ExportProps {
  dlq: DlqView
  filters: Selection
  closed: boolean
  /** What the list says it holds. */
  found: string
}

export function ExportButton({ dlq, filters, closed, found }: ExportProps): ReactNode {
  const [open, setOpen] = useState(false)
  const [format, setFormat] = useState<(typeof FORMATS)[number]['value']>('jsonl')
  const [unmask, setUnmask] = useState(false)
  const mayUnmask = useMay('unmask', namesOf(dlq))

  function download(): void {
    const asked = Object.entries({ ...filters, format, unmask, state: closed ? 'any' : 'open' })
    // The browser streams a link to disk. A fetch would hold the whole DLQ in memory first.
    const link = document.createElement('a')
    link.href = `/api/v1/dlqs/${dlq.id}/export?${new URLSearchParams(asked.map(([name, value]) => [name, String(value)]))}`
    link.download = ''
    link.click()
    close()
  }

  function close(): void {
    setOpen(false)
    setUnmask(false)
  }

  return (
    <>
      <Button size="sm" variant="ghost" icon={Download} aria-label="Export" onClick={() => setOpen(true)}>
        <span className="@max-2xl:hidden">Export</span>
      </Button>
      <Dialog open={open} onClose={close} title={`Export ${found}`}>
        <div className="flex flex-col gap-4">
          <div>
            <Segmented label="Format" value={format} options={FORMATS} onChange={(value) => setFormat(value)} />
            <p className="mt-2 text-muted">{FORMATS.find(({ value }) => value === format)?.about}</p>
          </div>
          {mayUnmask && (
            <Checkbox
              label="Leave secrets in"
              hint="Otherwise they are masked. Either way, the audit log has a record."
              checked={unmask}
              onChange={(event) => setUnmask(event.target.checked)}
            />
          )}
          <DialogActions>
            <Button onClick={close}>Cancel</Button>
            <Button variant="primary" icon={Download} onClick={download}>
              Download
            </Button>
          </DialogActions>
        </div>
      </Dialog>
    </>
  )
}
