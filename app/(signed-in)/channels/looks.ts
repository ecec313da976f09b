import { CircleCheck, CircleDashed, CircleX, RefreshCw, Send } from 'lucide-react'
import type { StatusLook } from '@/app/components/status.tsx'
import type { ChannelView, DeliveryView } from '@/lib/services/channels/view.ts'

/** "Delivered" or "accepted" would read as if a person had seen it, which a receiver's yes does not prove. */
export const DELIVERY_STATE: Record<DeliveryView['state'], StatusLook & { verb: string }> = {
  queued: { word: 'Queued', verb: 'Queued for', tone: 'neutral', icon: CircleDashed },
  retrying: { word: 'Retrying', verb: 'Retrying', tone: 'warning', icon: RefreshCw },
  sent: { word: 'Sent', verb: 'Sent to', tone: 'neutral', icon: Send },
  failed: { word: 'Failed', verb: 'Did not reach', tone: 'critical', icon: CircleX },
}

export const CHANNEL_STATUS: Record<ChannelView['status'], StatusLook> = {
  unused: { word: 'Not used yet', tone: 'neutral', icon: CircleDashed },
  ok: { word: 'Working', tone: 'good', icon: CircleCheck },
  failing: { word: 'Failing', tone: 'critical', icon: CircleX },
}
