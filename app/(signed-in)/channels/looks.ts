import { CircleCheck, CircleDashed, CircleX, RefreshCw, Send } from 'lucide-react'
import type { StatusLook } from '@/app/components/status.tsx'
import type { ChannelView, DeliveryView } from '@/lib/services/channels/view.ts'

/** A receiver's yes does not prove that a person saw it, so it reads "accepted" and not "delivered". */
export const DELIVERY_STATE: Record<DeliveryView['state'], StatusLook & { verb: string }> = {
  queued: { word: 'Queued', verb: 'Queued for', tone: 'neutral', icon: CircleDashed },
  retrying: { word: 'Retrying', verb: 'Retrying', tone: 'warning', icon: RefreshCw },
  sent: { word: 'Accepted', verb: 'Accepted by', tone: 'neutral', icon: Send },
  failed: { word: 'Failed', verb: 'Did not reach', tone: 'critical', icon: CircleX },
}

export const CHANNEL_STATUS: Record<ChannelView['status'], StatusLook> = {
  unused: { word: 'Not used yet', tone: 'neutral', icon: CircleDashed },
  ok: { word: 'Working', tone: 'good', icon: CircleCheck },
  failing: { word: 'Failing', tone: 'critical', icon: CircleX },
}
