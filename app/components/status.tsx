import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CircleX,
  EyeOff,
  Hourglass,
  type LucideIcon,
  OctagonAlert,
  TrendingDown,
  TriangleAlert,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { Status } from '@/lib/lag/reading.ts'
import type { SourceView } from '@/lib/services/sources/view.ts'
import { Badge } from './badge.tsx'
import type { Tone } from './tone.ts'

export interface StatusLook {
  word: string
  tone: Tone
  icon: LucideIcon
}

export const FLOW_STATUS: Record<Status, StatusLook> = {
  late: { word: 'Late', tone: 'critical', icon: OctagonAlert },
  failing: { word: 'Failing', tone: 'critical', icon: CircleX },
  'at-risk': { word: 'At risk', tone: 'warning', icon: Hourglass },
  warning: { word: 'Warning', tone: 'warning', icon: TriangleAlert },
  unknown: { word: 'Unknown', tone: 'unknown', icon: CircleHelp },
  draining: { word: 'Draining', tone: 'info', icon: TrendingDown },
  healthy: { word: 'Healthy', tone: 'good', icon: CircleCheck },
  idle: { word: 'Idle', tone: 'neutral', icon: CircleMinus },
}

export const SOURCE_STATUS: Record<SourceView['status'], StatusLook> = {
  connecting: { word: 'Connecting', tone: 'neutral', icon: CircleDashed },
  ok: { word: 'Watching', tone: 'good', icon: CircleCheck },
  partial: { word: 'Partial', tone: 'warning', icon: CircleAlert },
  blind: { word: 'Blind', tone: 'unknown', icon: EyeOff },
}

export function StatusBadge({ look, plain }: { look: StatusLook; plain?: boolean }): ReactNode {
  return (
    <Badge tone={look.tone} icon={look.icon} plain={plain}>
      {look.word}
    </Badge>
  )
}
