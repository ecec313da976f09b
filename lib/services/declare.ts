import { changesBetween } from '../access/changes.ts'
import { UserError } from '../errors.ts'
import type { AuditEntry } from '../store/audit.ts'
import {
  type Declarable,
  type DeclarationKind,
  type Declared,
  deleteDeclared,
  findDeclared,
  putDeclared,
  type Sealed,
} from '../store/declarations.ts'
import type { Context } from './service.ts'

/** Runs inside the change's transaction, and throws to refuse it. */
type Guard = (sealed: Sealed) => Promise<void>

export async function requireDeclared<Kind extends DeclarationKind>(
  sealed: Sealed,
  kind: Kind,
  name: string,
): Promise<Declared<Kind>> {
  const found = await findDeclared(sealed, kind, name)
  if (!found) throw new UserError('not-found', `There is no ${kind} named "${name}".`)
  return found
}

async function requireEditable(
  sealed: Sealed,
  kind: DeclarationKind,
  name: string,
): Promise<Declared<DeclarationKind>> {
  const held = await requireDeclared(sealed, kind, name)
  if (held.origin === 'browser') return held
  throw new UserError('conflict', `The ${kind} "${name}" comes from the config file. Change it there.`)
}

/** Stores a source, rule or channel that was entered in the browser or through the API. */
export function declare<Kind extends DeclarationKind>(
  context: Context,
  verb: 'create' | 'update',
  kind: Kind,
  value: Declarable[Kind],
  guard?: Guard,
): Promise<Declared<Kind>> {
  const audit: AuditEntry = { action: `${kind}.${verb}`, subject: value.name }
  const declared = { ...value, origin: 'browser' } as Declared<Kind>
  return context.change(audit, async (db) => {
    const sealed = { db, vault: context.store.vault }
    if (verb === 'update') audit.detail = changesBetween(await requireEditable(sealed, kind, value.name), declared)
    else if (await findDeclared(sealed, kind, value.name)) {
      const message = `There is already a ${kind} named "${value.name}".`
      throw new UserError('conflict', message, [{ path: 'name', message }])
    }
    await guard?.(sealed)
    await putDeclared(sealed, kind, declared, context.nowMs)
    return declared
  })
}

export function undeclare(context: Context, kind: DeclarationKind, name: string, guard?: Guard): Promise<void> {
  return context.change({ action: `${kind}.delete`, subject: name }, async (db) => {
    const sealed = { db, vault: context.store.vault }
    await requireEditable(sealed, kind, name)
    await guard?.(sealed)
    await deleteDeclared(db, kind, name)
  })
}
