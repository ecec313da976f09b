'use client'

import { Archive, ChevronDown, ChevronUp, Eye, EyeOff, Pencil, RotateCcw, X } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { Button } from '@/app/components/button.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { useAction } from '@/app/data/action.ts'
import { useRefuses } from '@/app/data/brokers.ts'
import { useRoute } from '@/app/data/live.ts'
import { useMay } from '@/app/data/summary.ts'
import type { DlqView } from '@/lib/services/dlqs/view.ts'
import { MessageDetail } from './message-detail.tsx'
import type { Intent } from './query.ts'
import { namesOf } from './use-dlq.ts'

interface MessagePanelProps {
  dlq: DlqView
  messageId: string
  /** The ids in the list beside it, in order. */
  listed: string[]
  onShow(messageId: string | null): void
  onAsk(intent: Intent): void
}

/** Beside the list on a wide screen and over it on a narrow one. Either way the list stays where it was. */
export function MessagePanel({ dlq, messageId, listed, onShow, onAsk }: MessagePanelProps): ReactNode {
  const live = useRoute('GET /dlqs/{id}/messages/{messageId}', { id: dlq.id, messageId }, { everyMs: false })
  const unmask = useAction('POST /dlqs/{id}/messages/{messageId}/unmask')
  const mayUnmask = useMay('unmask', namesOf(dlq))
  const refuses = useRefuses(dlq.source)
  const unmasked = unmask.data?.id === messageId && unmask.data.state === live.data?.state ? unmask.data : undefined
  const message = unmasked ?? live.data
  const panel = useRef<HTMLElement>(null)
  const at = listed.indexOf(messageId)
  const [previous, next] = [listed[at - 1], listed[at + 1]]

  const rowOf = (id: string): HTMLElement | null => document.querySelector(`[data-message="${CSS.escape(id)}"]`)

  function close(): void {
    onShow(null)
    // On a narrow screen the row can take focus only once the panel has gone.
    requestAnimationFrame(() => rowOf(messageId)?.focus({ preventScroll: true }))
  }

  function step(id: string | undefined): void {
    if (!id) return
    onShow(id)
    rowOf(id)?.focus()
  }

  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const typing = event.target instanceof Element && event.target.closest('input:not([type=checkbox]), [role=dialog]')
    if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return
    if (event.key === 'Escape') close()
    else if (event.key === 'j' || event.key === 'k') step(event.key === 'j' ? next : previous)
    else return
    event.preventDefault()
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event)
    document.addEventListener('keydown', listener)
    if (panel.current && getComputedStyle(panel.current).position === 'fixed') panel.current.focus()
    return () => document.removeEventListener('keydown', listener)
  }, [])

  return (
    <section
      ref={panel}
      tabIndex={-1}
      aria-label="Dead letter"
      aria-busy={live.outdated}
      className="flex min-w-0 flex-col bg-surface outline-none max-xl:fixed max-xl:inset-0 max-xl:z-35 xl:sticky xl:top-4 xl:max-h-[calc(100dvh-4rem)] xl:rounded-lg xl:border"
    >
      <div className="flex items-center gap-1 border-b p-2">
        <Button variant="ghost" icon={X} aria-label="Close the dead letter" onClick={close} />
        <Button
          variant="ghost"
          icon={ChevronUp}
          aria-label="Previous dead letter"
          disabled={!previous}
          onClick={() => step(previous)}
        />
        <Button
          variant="ghost"
          icon={ChevronDown}
          aria-label="Next dead letter"
          disabled={!next}
          onClick={() => step(next)}
        />
        <span className="grow" />
        {message?.state === 'open' && (
          <>
            <Button
              size="sm"
              variant="ghost"
              icon={Archive}
              aria-label="Discard this one"
              disabled={refuses('discard')}
              onClick={() => onAsk({ kind: 'discard', select: { ids: [message.id] } })}
            >
              <span className="max-sm:hidden">Discard</span>
            </Button>
            <Button
              size="sm"
              variant="ghost"
              icon={Pencil}
              aria-label="Edit and re-drive"
              disabled={refuses('redrive')}
              onClick={() => onAsk({ kind: 'redrive', select: { ids: [message.id] }, toEdit: message })}
            >
              <span className="max-sm:hidden">Edit</span>
            </Button>
            <Button
              size="sm"
              icon={RotateCcw}
              aria-label="Re-drive this one"
              disabled={refuses('redrive')}
              className="mr-1"
              onClick={() => onAsk({ kind: 'redrive', select: { ids: [message.id] } })}
            >
              Re-drive
            </Button>
          </>
        )}
      </div>
      <div key={message?.id} className="flex min-h-40 flex-col gap-5 overflow-y-auto overscroll-contain p-4">
        <ErrorBox error={live.error ?? unmask.error} />
        {(message?.masked || unmasked) && (
          <Notice
            icon={unmasked ? Eye : EyeOff}
            tone={unmasked ? 'warning' : 'neutral'}
            action={
              mayUnmask && (
                <Button
                  size="sm"
                  busy={unmask.isPending}
                  onClick={() => (unmasked ? unmask.reset() : unmask.mutate({ id: dlq.id, messageId }))}
                >
                  {unmasked ? 'Mask again' : 'Unmask'}
                </Button>
              )
            }
          >
            {unmasked
              ? 'Secrets are showing. The audit log has a record of that.'
              : 'Secrets are masked here. A re-drive sends the real bytes.'}
          </Notice>
        )}
        {message && <MessageDetail message={message} />}
      </div>
    </section>
  )
}
