import type { Channel } from '../config/channel.ts'
import type { Rule } from '../config/rule.ts'
import type { Source } from '../config/source.ts'
import type { Db } from './store.ts'
import type { Vault } from './vault.ts'

export interface Declarable {
  source: Source
  rule: Rule
  channel: Channel
}

export type DeclarationKind = keyof Declarable

export type Declared<Kind extends DeclarationKind> = Declarable[Kind] & {
  /** What the file declares is read-only in the browser. */
  origin: 'file' | 'browser'
}

export interface Sealed {
  db: Db
  vault: Vault
}

/** In name order. */
export async function listDeclared<Kind extends DeclarationKind>(
  { db, vault }: Sealed,
  kind: Kind,
): Promise<Declared<Kind>[]> {
  const rows = await db.declaration.findMany({ where: { kind }, orderBy: { name: 'asc' } })
  return rows.map((row) => ({ ...JSON.parse(vault.open(row.sealed)), origin: row.origin }))
}

export async function findDeclared<Kind extends DeclarationKind>(
  { db, vault }: Sealed,
  kind: Kind,
  name: string,
): Promise<Declared<Kind> | null> {
  const row = await db.declaration.findUnique({ where: { kind_name: { kind, name } } })
  return row && { ...JSON.parse(vault.open(row.sealed)), origin: row.origin }
}

export async function putDeclared<Kind extends DeclarationKind>(
  { db, vault }: Sealed,
  kind: Kind,
  declared: Declared<Kind>,
  nowMs: number,
): Promise<void> {
  const { origin, ...value }: Declared<DeclarationKind> = declared
  const data = { origin, sealed: vault.seal(JSON.stringify(value)), updatedAtMs: nowMs }
  await db.declaration.upsert({
    where: { kind_name: { kind, name: value.name } },
    create: { kind, name: value.name, ...data },
    update: data,
  })
}

export async function deleteDeclared(tx: Db, kind: DeclarationKind, name: string): Promise<void> {
  await tx.declaration.deleteMany({ where: { kind, name } })
}
