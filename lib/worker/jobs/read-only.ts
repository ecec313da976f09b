import { readOnlyRefusal } from '../../access/read-only.ts'
import type { DeadLetterAccess } from '../../brokers/dead-letter-access.ts'
import { findDeclared } from '../../store/declarations.ts'
import type { Store } from '../../store/store.ts'

/** Refuses whatever would change a read-only source. It looks before each batch, so it stops a running job too. */
export function honourReadOnly(access: DeadLetterAccess, store: Store, source: string): DeadLetterAccess {
  async function isReadOnly(): Promise<boolean> {
    return (await findDeclared(store, 'source', source))?.readOnly ?? false
  }

  async function requireWritable(): Promise<void> {
    if (await isReadOnly()) throw readOnlyRefusal(source)
  }

  function checked(pass: { allowance(): Promise<number> }): () => Promise<number> {
    return async () => {
      const allowed = await pass.allowance()
      if (allowed > 0) await requireWritable()
      return allowed
    }
  }

  const send = access.send?.bind(access)
  const { log } = access
  return {
    survey: (dlq, signal) => access.survey(dlq, signal),
    describeTarget: (target, signal) => access.describeTarget(target, signal),
    async scan(dlq, scan) {
      if (!scan.allowRotation) return access.scan(dlq, scan)
      // With consent, a queue that could be read in place is rotated too, if it is too deep to hold.
      if (!(await isReadOnly())) return access.scan(dlq, { ...scan, allowance: checked(scan) })
      if ((await access.survey(dlq, scan.signal)).mode === 'rotation') throw readOnlyRefusal(source)
      return access.scan(dlq, { ...scan, allowRotation: false })
    },
    async redrive(dlq, redrive) {
      await requireWritable()
      return access.redrive(dlq, { ...redrive, allowance: checked(redrive) })
    },
    send: send && ((letters, signal) => requireWritable().then(() => send(letters, signal))),
    log: log && { ...log, commit: (...asked) => requireWritable().then(() => log.commit(...asked)) },
  }
}
