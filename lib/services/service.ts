import { z } from 'zod'
import { UserError } from '../errors.ts'
import type { Log } from '../log.ts'
import type { Accounts } from '../store/accounts.ts'
import { type AuditEntry, writeAudit } from '../store/audit.ts'
import type { Snapshots } from '../store/snapshots.ts'
import type { Db, Store } from '../store/store.ts'

/** Each may do all that the one before it may. Only an operator sees payloads; only an admin sets addresses. */
export const ROLES = ['viewer', 'operator', 'admin'] as const

export type Role = (typeof ROLES)[number]

export interface Actor {
  name: string
  role: Role
}

export interface Dependencies {
  store: Store
  snapshots: Snapshots
  accounts: Accounts
  log: Log
}

export interface Context extends Dependencies {
  actor: Actor
  nowMs: number
  /** Aborts when the caller goes away, or has waited too long. */
  signal: AbortSignal
  /** The only way that a service writes: one transaction, with its audit row. */
  change<Result>(audit: AuditEntry, work: (tx: Db) => Promise<Result>): Promise<Result>
}

/** One use case. Pages, the API and the CLI all reach it through `runService`. */
export interface Service<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string
  role: Role
  /** Path parameters, with the query or the body. */
  input: Input
  /** Plain JSON. It types the result and documents it, and is not run. */
  output: Output
  /** The HTTP status of success, where it is not 200. */
  status?: 201 | 202
  run(context: Context, input: z.output<Input>): Promise<z.output<Output>>
}

export function defineService<Input extends z.ZodType, Output extends z.ZodType>(
  service: Service<Input, Output>,
): Service<Input, Output> {
  return service
}

export async function runService(
  service: Service,
  dependencies: Dependencies,
  call: { actor: Actor; input: unknown; signal: AbortSignal },
): Promise<unknown> {
  const { actor, signal } = call
  if (ROLES.indexOf(actor.role) < ROLES.indexOf(service.role)) {
    throw new UserError('forbidden', `This needs the ${service.role} role.`)
  }
  const input = parseInput(service.input, call.input)
  const nowMs = Date.now()
  const change: Context['change'] = (audit, work) =>
    dependencies.store.write(async (tx) => {
      const result = await work(tx)
      await writeAudit(tx, actor.name, nowMs, audit)
      return result
    })
  return service.run({ ...dependencies, actor, nowMs, signal, change }, input)
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: (issue) => (issue.input === undefined ? 'Required' : undefined) })
  if (parsed.success) return parsed.data
  const fields = parsed.error.issues.slice(0, 20).map(({ path, message }) => ({ path: path.join('.'), message }))
  const detail = fields.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join('; ')
  throw new UserError('invalid', detail, fields)
}

export const time = z.iso.datetime()

export function timeOf(atMs: number): string
export function timeOf(atMs: number | null): string | null
export function timeOf(atMs: number | null): string | null {
  return atMs === null ? null : new Date(atMs).toISOString()
}
