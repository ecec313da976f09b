import { Archive, CircleMinus, RotateCcw } from 'lucide-react'
import type { StatusLook } from '@/app/components/status.tsx'
import type { MessageView } from '@/lib/services/dlqs/view.ts'

export const CLOSED_STATE: Record<Exclude<MessageView['state'], 'open'>, StatusLook> = {
  redriven: { word: 'Re-driven', tone: 'good', icon: RotateCcw },
  discarded: { word: 'Discarded', tone: 'neutral', icon: Archive },
  gone: { word: 'No longer in the DLQ', tone: 'neutral', icon: CircleMinus },
}

/** `TimeoutException` for `java.util.concurrent.TimeoutException`. */
export function shortException(exception: string): string {
  return exception.split(/[.\\]|::/).at(-1) || exception
}

/** `orders.ts` for `file:///srv/shop/orders.ts`: a path cut at its end would lose the part that matters. */
export function shortFrame(frame: string): string {
  return frame.split('/').at(-1) || frame
}

export function positionOf({ partition, offset }: { partition: number | null; offset: string | null }): string | null {
  return partition === null || offset === null ? null : `partition ${partition}, offset ${offset}`
}

const SIZES = new Intl.NumberFormat('en', { maximumFractionDigits: 1 })

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`
  return bytes < 1e6 ? `${SIZES.format(bytes / 1000)} kB` : `${SIZES.format(bytes / 1e6)} MB`
}
