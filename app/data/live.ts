'use client'

import { hashKey, keepPreviousData, useQuery } from '@tanstack/react-query'
import { createContext, use, useState } from 'react'
import { api } from '@/lib/api/client.ts'
import type { Route, RouteInput, RouteOutput } from '@/lib/api/published.ts'
import type { Seed } from './load.ts'
import { Paused } from './pause.tsx'

/** A server that accepts the connection and never answers must not leave old figures looking current. */
const TIMEOUT_MS = 10_000

export const RefreshMs = createContext(5000)

export interface LiveOptions<Key extends Route> {
  /** Defaults to a pace that suits the poll interval. False fetches once. */
  everyMs?: number | false | ((latest: RouteOutput<Key> | undefined) => number | false)
  enabled?: boolean
  /** Goes on polling while the tab is hidden. */
  inBackground?: boolean
  /** Goes on polling while the page's refresh is paused, as the progress of a job must. */
  throughPause?: boolean
  /** For a call that is known to be slow. */
  timeoutMs?: number
}

export interface Live<Data> {
  /** The latest answer. It stays through a failed refresh, and while a changed input is being fetched. */
  data: Data
  error: Error | null
  /** True while `data` still answers the previous input. */
  outdated: boolean
  answeredAtMs: number
}

/** Polls a route that has no server-side seed, such as the contents of a dialog. */
export function useRoute<Key extends Route>(
  route: Key,
  input: RouteInput<Key>,
  {
    everyMs,
    enabled,
    inBackground,
    throughPause,
    timeoutMs = TIMEOUT_MS,
    seed,
  }: LiveOptions<Key> & { seed?: Seed<Key> } = {},
): Live<RouteOutput<Key> | undefined> {
  const refreshMs = use(RefreshMs)
  const paused = use(Paused) && !throughPause
  const seeded = seed && hashKey([seed.input]) === hashKey([input]) ? seed : undefined
  const query = useQuery<RouteOutput<Key>>({
    queryKey: [route, input],
    queryFn: ({ signal }) => api(route, input, { signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]) }),
    initialData: () => seeded?.value,
    initialDataUpdatedAt: seeded?.atMs,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      !paused && (typeof everyMs === 'function' ? everyMs(state.data) : (everyMs ?? refreshMs)),
    refetchIntervalInBackground: inBackground,
    refetchOnWindowFocus: !paused && everyMs !== false,
    enabled,
  })
  return { data: query.data, error: query.error, outdated: query.isPlaceholderData, answeredAtMs: query.dataUpdatedAt }
}

/** Shows a page's first data at once and keeps it fresh. Give `input` when filters or paging can change it. */
export function useLive<Key extends Route>(
  seed: Seed<Key>,
  input: RouteInput<Key> = seed.input,
  options: LiveOptions<Key> = {},
): Live<RouteOutput<Key>> {
  const live = useRoute(seed.route, input, { ...options, seed })
  const [latest, setLatest] = useState(seed.value)
  if (live.data !== undefined && live.data !== latest) setLatest(live.data)
  return { ...live, data: live.data ?? latest, outdated: live.outdated || live.data === undefined }
}
