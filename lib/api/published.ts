import type { z } from 'zod'
import type { Actor } from '../access/grants.ts'
import type { BrokerForms, Brokers } from '../services/sources/kinds.ts'
import type { problemView } from './problem.ts'
import type { routes } from './routes.ts'

// The only part of lib/api that pages import. All but `published` is types, so no database code reaches Next's bundle.

export type Route = keyof typeof routes
export type RouteInput<Key extends Route> = z.input<(typeof routes)[Key]['input']>
export type RouteOutput<Key extends Route> = z.output<(typeof routes)[Key]['output']>

/** An error, as RFC 9457 has it. */
export type ApiProblem = z.output<typeof problemView>

export type Called<Key extends Route> = { ok: true; value: RouteOutput<Key> } | { ok: false; problem: ApiProblem }

export type { ChoiceField, FormField, TextField, TlsField } from '../brokers/form.ts'
export type { BrokerForms, Brokers }

export interface Published {
  brokers: Brokers
  brokerForms: BrokerForms
  /** Calls a service for a page, as whoever `headers` sign in. */
  call<Key extends Route>(route: Key, input: RouteInput<Key>, headers: Headers): Promise<Called<Key>>
  identify(headers: Headers): Promise<Actor | null>
  /** Whether the first admin is still to be created. */
  needsSetup(): Promise<boolean>
  /** Whom a one-time link is for, while it is good. */
  invited(token: string): Promise<{ email: string; name: string } | null>
  oidc(): Promise<{ name: string; startUrl: string } | null>
}

// Module state is not shared between Next's bundles, so `serve` leaves the services here.
const KEY = Symbol.for('lagwise.published')

export function publish(services: Published): void {
  Object.assign(globalThis, { [KEY]: services })
}

export function published(): Published {
  const services = (globalThis as { [KEY]?: Published })[KEY]
  if (!services) throw new Error('Next was started without Lagwise. Use `npm start` or `npm run dev`.')
  return services
}
