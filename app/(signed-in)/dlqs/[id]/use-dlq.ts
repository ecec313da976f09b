'use client'

import { useLive, useRoute } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import type { FlowPattern } from '@/lib/config/pattern.ts'
import type { DlqDetailView, DlqView } from '@/lib/services/dlqs/view.ts'

const ACCESS_REFRESH_MS = 30_000

/** Its own route puts a question to the broker, so the figures that move are kept fresh from the list. */
export function useDlq(seed: Seed<'GET /dlqs/{id}'>): DlqDetailView {
  const { data: dlq } = useLive(seed, seed.input, { everyMs: ACCESS_REFRESH_MS })
  const { data: listed } = useRoute('GET /dlqs', { source: dlq.source, q: dlq.name })
  return { ...dlq, ...listed?.items.find(({ id }) => id === dlq.id) }
}

/** What a grant has to match. */
export function namesOf({ source, name, vhost }: DlqView): FlowPattern {
  return vhost === undefined ? { source, topic: name } : { source, vhost, queue: name }
}
