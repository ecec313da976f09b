import { CircleCheck, CircleDashed, CircleHelp, CirclePause, MoveRight } from 'lucide-react'
import type { StatusLook } from '@/app/components/status.tsx'
import type { FlowDetailView } from '@/lib/services/flows/view.ts'

export type Partition = FlowDetailView['partitions'][number]

/** Worst first. */
export const PARTITION_STATE: Record<Partition['state'], StatusLook> = {
  stalled: { word: 'Stalled', tone: 'critical', icon: CirclePause },
  unknown: { word: 'Unknown', tone: 'unknown', icon: CircleHelp },
  'never-committed': { word: 'No commit', tone: 'neutral', icon: CircleDashed },
  moving: { word: 'Moving', tone: 'info', icon: MoveRight },
  'caught-up': { word: 'Caught up', tone: 'good', icon: CircleCheck },
}

export function worstFirst(a: Partition, b: Partition): number {
  const trouble = ({ state }: Partition): number => ['unknown', 'stalled'].indexOf(state)
  const waiting = ({ waitingSeconds }: Partition): number => Math.floor(waitingSeconds ?? 0)
  return trouble(b) - trouble(a) || waiting(b) - waiting(a) || a.id - b.id
}

export function isOverSla({ waitingSeconds }: Partition, slaSeconds: number | null): boolean {
  return waitingSeconds !== null && slaSeconds !== null && waitingSeconds > slaSeconds
}
