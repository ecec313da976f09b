'use client'

import { clsx } from 'clsx'
import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useRef } from 'react'
import { Paused } from '@/app/data/pause.tsx'
import { Button } from './button.tsx'
import { ErrorBox } from './notice.tsx'

const WIDTHS = { md: 'max-w-md', lg: 'max-w-2xl', xl: 'max-w-4xl' }

export interface DialogProps {
  open: boolean
  onClose(): void
  title: ReactNode
  description?: ReactNode
  width?: keyof typeof WIDTHS
  children: ReactNode
}

/** What a dialog did may have removed its opener. The keyboard then goes on from the page's title. */
function returnFocus(opener: Element | null): void {
  if (opener instanceof HTMLElement && opener.isConnected) opener.focus()
  else document.querySelector('h1')?.focus({ preventScroll: true })
}

export function Dialog({ open, onClose, title, description, width = 'md', children }: DialogProps): ReactNode {
  // Radix returns focus only to a trigger of its own, and these dialogs also open from the URL or a key.
  const opener = useRef<Element | null>(null)
  return (
    <Radix.Root open={open} onOpenChange={(next) => next || onClose()}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 overflow-y-auto bg-scrim p-3 sm:py-[9vh]">
          <Radix.Content
            {...(!description && { 'aria-describedby': undefined })}
            onOpenAutoFocus={() => {
              opener.current = document.activeElement
            }}
            onCloseAutoFocus={() => returnFocus(opener.current)}
            className={clsx('relative mx-auto rounded-xl border bg-surface p-5 shadow-2xl outline-none', WIDTHS[width])}
          >
            <Radix.Title className="wrap-anywhere pr-8 font-semibold text-base">{title}</Radix.Title>
            {description && <Radix.Description className="mt-1 text-muted">{description}</Radix.Description>}
            <div className="mt-4">
              <Paused value={false}>{children}</Paused>
            </div>
            <Button variant="ghost" icon={X} aria-label="Close" className="absolute top-4 right-3" onClick={onClose} />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  )
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap justify-end gap-2 pt-1">{children}</div>
}

interface FormFooterProps {
  action: { isPending: boolean; error: Error | null }
  onCancel(): void
  /** The verb on the submit button. */
  children: ReactNode
}

/** The foot of a dialog's form: what went wrong, Cancel, and submit. */
export function FormFooter({ action, onCancel, children }: FormFooterProps): ReactNode {
  return (
    <>
      <ErrorBox error={action.error} />
      <DialogActions>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={action.isPending}>
          {children}
        </Button>
      </DialogActions>
    </>
  )
}

export interface ConfirmProps extends Pick<DialogProps, 'open' | 'onClose' | 'title' | 'description'> {
  /** The verb on the button, such as "Remove source". */
  confirm: string
  danger?: boolean
  action: FormFooterProps['action']
  onConfirm(): void
}

export function ConfirmDialog({ confirm, danger, action, onConfirm, ...dialog }: ConfirmProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <div className="flex flex-col gap-3">
        <ErrorBox error={action.error} />
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button variant={danger ? 'danger' : 'primary'} busy={action.isPending} onClick={onConfirm}>
            {confirm}
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  )
}
