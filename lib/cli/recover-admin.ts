import { resolve } from 'node:path'
import { parseInput } from '../services/service.ts'
import { recoverAdmin } from '../services/users/link.ts'
import { email } from '../services/users/view.ts'
import { openStore, storeOptions } from '../store/store.ts'
import { existing } from './backup.ts'

export async function recover(dataDir: string, given: string): Promise<string> {
  const address = parseInput(email, given)
  const store = await openStore(existing(storeOptions(resolve(dataDir))))
  try {
    const { link } = await recoverAdmin(store, address, Date.now())
    return `${address} is an admin. This link sets the password, once, within a day:\n\n  ${link}\n`
  } finally {
    await store.close()
  }
}
