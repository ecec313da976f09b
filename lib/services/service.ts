import { z } from 'zod'
import { type Actor, may, type Role } from '../access/grants.ts'
import { Scope } from '../access/scope.ts'
import { UserError } from '../errors.ts'
import type { Log } from '../log.ts'
import type { Accounts } from '../store/accounts/accounts.ts'
import { type AuditEntry, auditedSince, writeAudit } from '../store/audit.ts'
import type { Snapshots } from '../store/snapshots.ts'
import type { Db, Store } from '../store/store.ts'
import { limitSnapshots } from './limits.ts'

/** A page polls, so looking at one thing is noted once in this long. */
const SAME_LOOK_MS = 30 * 60_000

export interface Dependencies {
  store: Store
  snapshots: Snapshots
  accounts: Accounts
  log: Log
}

export interface Context extends Dependencies {
  actor: Actor
  /** What the actor's grants of the service's role reach. `snapshots` holds nothing outside it. */
  scope: Scope
  nowMs: number
  /** Aborts when the caller goes away, or has waited too long. */
  signal: AbortSignal
  /** The only way that a service writes: one transaction, with its audit row, which is written after `work`. */
  change<Result>(audit: AuditEntry, work: (tx: Db) => Promise<Result>): Promise<Result>
  /** Audits a look at payloads. Await it before they are given out. */
  noteLook(audit: AuditEntry): Promise<void>
}

/** One use case. Pages, the API and the CLI all reach it through `runService`. */
export interface Service<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string
  role: Role
  /**
   * Says that whatever it reads or changes comes through `context.snapshots`, or is checked against `context.scope`.
   * Without this, an actor whose grants are limited is refused.
   */
  honoursLimits?: true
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
  if (!may(actor.grants, service.role)) throw new UserError('forbidden', `This needs the ${service.role} role.`)
  const scope = new Scope(actor.grants, service.role)
  if (scope.limited && !service.honoursLimits)
    throw new UserError('forbidden', `This needs the ${service.role} role with no limit on sources or names.`)
  const snapshots = scope.limited ? limitSnapshots(dependencies.snapshots, scope) : dependencies.snapshots
  const input = parseInput(service.input, call.input)
  const nowMs = Date.now()
  const change: Context['change'] = (audit, work) =>
    dependencies.store.write(async (tx) => {
      const result = await work(tx)
      await writeAudit(tx, actor.name, nowMs, audit)
      return result
    })
  const noteLook: Context['noteLook'] = async (audit) => {
    if (!(await auditedSince(dependencies.store.db, actor.name, nowMs - SAME_LOOK_MS, audit)))
      await change(audit, async () => {})
  }
  return service.run({ ...dependencies, snapshots, actor, scope, nowMs, signal, change, noteLook }, input)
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
