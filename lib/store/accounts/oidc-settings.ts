import type { Oidc } from '../../config/access.ts'
import type { Sealed } from '../declarations.ts'

// Kept with the other declarations, so that it is encrypted and reaches a web process that has no config file.
const ROW = { kind: 'oidc', name: 'oidc' }

export async function readOidc({ db, vault }: Sealed): Promise<Oidc | null> {
  const row = await db.declaration.findUnique({ where: { kind_name: ROW } })
  return row && JSON.parse(vault.open(row.sealed))
}

export async function writeOidc({ db, vault }: Sealed, oidc: Oidc | null, nowMs: number): Promise<void> {
  await db.declaration.deleteMany({ where: ROW })
  if (!oidc) return
  const data = { ...ROW, origin: 'file', sealed: vault.seal(JSON.stringify(oidc)), updatedAtMs: nowMs }
  await db.declaration.create({ data })
}
