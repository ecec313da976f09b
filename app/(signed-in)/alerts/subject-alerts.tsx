'use client'

import type { ReactNode } from 'react'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { AlertList } from './alert-list.tsx'

/** The open alerts of one flow or DLQ, to acknowledge or silence where the notification led. */
export function SubjectAlerts({ seed }: { seed: Seed<'GET /alerts'> }): ReactNode {
  return <AlertList onSubject alerts={useLive(seed).data.items} />
}
