import { grantInWords } from '../../access/grants.ts'
import type { Config } from '../../config/file.ts'
import { readOidc, writeOidc } from '../../store/accounts/oidc-settings.ts'
import { writeAudit } from '../../store/audit.ts'
import type { Sealed } from '../../store/declarations.ts'

export async function applyOidc(sealed: Sealed, { oidc }: Config, nowMs: number): Promise<void> {
  const stored = await readOidc(sealed)
  if (JSON.stringify(stored) === JSON.stringify(oidc ?? null)) return
  await writeOidc(sealed, oidc ?? null, nowMs)
  const grants = Object.entries(oidc?.groups ?? {}).flatMap(([group, held]) =>
    held.map((grant) => `${group}: ${grantInWords(grant)}`),
  )
  const subject = (oidc ?? stored)?.issuer ?? ''
  await writeAudit(sealed.db, 'config file', nowMs, {
    action: oidc ? 'oidc.update' : 'oidc.delete',
    subject,
    detail: { grants },
  })
}
