import type { Reloading } from '../config/reload.ts'
import { UserError } from '../errors.ts'
import type { Log } from '../log.ts'
import { readConfigProblem, writeConfigProblem } from '../store/config-problem.ts'
import { readSettings } from '../store/settings.ts'
import type { Store } from '../store/store.ts'
import { applyConfig } from './apply-config.ts'

/** What a running server does with a changed config file. A refusal is stored, so that every page can show it. */
export function reloadInto(store: Store, log: Log, ownUrl: string | null): Reloading {
  return {
    async apply(loaded) {
      const before = await readSettings(store.db)
      await applyConfig(store, loaded, ownUrl)
      log.info('The config file was reloaded')
      if (before.publicUrl !== (await readSettings(store.db)).publicUrl)
        log.warn('Notifications now link to the new publicUrl. Signing in follows it after a restart')
    },
    async refused(error) {
      const known = error instanceof UserError
      const message = known ? error.message : "It could not be stored. The cause is in Lagwise's log."
      const held = await readConfigProblem(store.db).catch(() => null)
      if (held?.message === message) return
      log.error(
        known ? { mistakes: message.split('\n') } : { err: error },
        'The config file was refused; the old one stays',
      )
      await store
        .write((tx) => writeConfigProblem(tx, { sinceMs: held?.sinceMs ?? Date.now(), message }))
        .catch((err: unknown) => log.error({ err }, 'The refusal could not be stored'))
    },
  }
}
