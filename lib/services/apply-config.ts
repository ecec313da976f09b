import { isDeepStrictEqual } from 'node:util'
import { type Changes, changesBetween } from '../access/changes.ts'
import { durationSeconds } from '../config/duration.ts'
import { type LoadedConfig, type Mistake, NO_CONFIG } from '../config/load.ts'
import { retryChannelNow } from '../store/alerts/outbox.ts'
import { writeAudit } from '../store/audit.ts'
import { writeConfigProblem } from '../store/config-problem.ts'
import {
  type Declarable,
  type DeclarationKind,
  type Declared,
  deleteDeclared,
  listDeclared,
  putDeclared,
  type Sealed,
} from '../store/declarations.ts'
import { readSettings, writeSettings } from '../store/settings.ts'
import { forgetSource } from '../store/snapshots.ts'
import type { Store } from '../store/store.ts'
import { applyAlerting } from './alerts/apply.ts'
import { applyOidc } from './users/apply.ts'

/**
 * Makes the store say what the config file says, all of it or none. Web and worker then read one place, whether a
 * thing came from the file or the browser. `ownUrl` is null for a process that serves no pages.
 */
export function applyConfig(store: Store, { config, refuse }: LoadedConfig, ownUrl: string | null): Promise<void> {
  const nowMs = Date.now()
  return store.write(async (db) => {
    const sealed = { db, vault: store.vault }
    const mistakes = [
      ...(await replaceDeclared(sealed, 'source', config.sources, nowMs)),
      ...(await replaceDeclared(sealed, 'channel', config.channels, nowMs)),
      ...(await replaceDeclared(sealed, 'rule', config.rules, nowMs)),
      ...(await applyAlerting(sealed, config, nowMs)),
    ]
    if (mistakes.length) throw refuse(mistakes)
    await writeConfigProblem(db, null)
    await applyOidc(sealed, config, nowMs)
    await writeSettings(db, {
      publicUrl: config.publicUrl ?? ownUrl ?? (await readSettings(db)).publicUrl,
      pollIntervalMs: durationSeconds(config.pollInterval) * 1000,
      fromFile: !isDeepStrictEqual(config, NO_CONFIG.config),
    })
  })
}

/** A forgotten `--config` must not end all watching and paging, least of all for the processes that share the store. */
export function applyNoConfig(store: Store, ownUrl: string | null): Promise<'kept' | 'none'> {
  return store.write(async (db) => {
    const settings = await readSettings(db)
    if (settings.fromFile) return 'kept'
    await writeSettings(db, { ...settings, publicUrl: ownUrl ?? settings.publicUrl })
    return 'none'
  })
}

async function replaceDeclared<Kind extends DeclarationKind>(
  sealed: Sealed,
  kind: Kind,
  wanted: Declarable[Kind][],
  nowMs: number,
): Promise<Mistake[]> {
  const stored = new Map((await listDeclared(sealed, kind)).map((held) => [held.name, held]))
  const audit = (verb: string, subject: string, detail?: Changes): Promise<void> =>
    writeAudit(sealed.db, 'config file', nowMs, { action: `${kind}.${verb}`, subject, detail })
  const mistakes: Mistake[] = []
  for (const [index, value] of wanted.entries()) {
    const held = stored.get(value.name)
    stored.delete(value.name)
    const declared = { ...value, origin: 'file' } as Declared<Kind>
    const same = held && JSON.stringify({ ...held, origin: 'file' }) === JSON.stringify(declared)
    if (held?.origin === 'browser' && !same) {
      const message = `A different ${kind} named "${value.name}" was made in the browser. Rename this one, or remove that one first`
      mistakes.push({ path: [`${kind}s`, index, 'name'], message })
    } else if (!same || held.origin === 'browser') {
      await putDeclared(sealed, kind, declared, nowMs)
      if (kind === 'channel') await retryChannelNow(sealed.db, value.name, nowMs)
      await audit(held ? 'update' : 'create', value.name, held && changesBetween(held, declared))
    }
  }
  for (const { name } of [...stored.values()].filter(({ origin }) => origin === 'file')) {
    await deleteDeclared(sealed.db, kind, name)
    if (kind === 'source') await forgetSource(sealed.db, name)
    await audit('delete', name)
  }
  return mistakes
}
