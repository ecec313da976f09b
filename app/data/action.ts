'use client'

import { type UseMutationResult, useMutation, useQueryClient } from '@tanstack/react-query'
import { api } from '@/lib/api/client.ts'
import type { Route, RouteInput, RouteOutput } from '@/lib/api/published.ts'

export type Action<Key extends Route> = UseMutationResult<RouteOutput<Key>, Error, RouteInput<Key>>

/** Calls a route that changes something, and stays pending until what is on screen shows the change. */
export function useAction<Key extends Route>(
  route: Key,
  onDone?: (output: RouteOutput<Key>, input: RouteInput<Key>) => void,
): Action<Key> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: (input: RouteInput<Key>) => api(route, input),
    onSuccess: async (output, input) => {
      await client.invalidateQueries()
      onDone?.(output, input)
    },
  })
}
