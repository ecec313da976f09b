import { headers } from 'next/headers'
import { notFound, redirect } from 'next/navigation'
import { type ApiProblem, published, type Route, type RouteInput, type RouteOutput } from '@/lib/api/published.ts'

/** A page's first data, from which `useLive` goes on polling. */
export interface Seed<Key extends Route> {
  route: Key
  input: RouteInput<Key>
  value: RouteOutput<Key>
  atMs: number
}

export type Attempt<Key extends Route> = { seed: Seed<Key>; problem?: never } | { seed?: never; problem: ApiProblem }

/** Calls a service as the person who asked for the page, and leaves a refusal to the caller. */
export async function tryLoad<Key extends Route>(route: Key, input: RouteInput<Key>): Promise<Attempt<Key>> {
  const signedInAs = await headers()
  const called = await published().call(route, input, signedInAs)
  return called.ok ? { seed: { route, input, value: called.value, atMs: Date.now() } } : { problem: called.problem }
}

export async function load<Key extends Route>(route: Key, input: RouteInput<Key>): Promise<Seed<Key>> {
  const { seed, problem } = await tryLoad(route, input)
  if (seed) return seed
  if (problem.code === 'not-found') notFound()
  if (problem.code === 'unauthenticated') redirect('/sign-in')
  throw new Error(`${route}: ${problem.detail}`)
}
