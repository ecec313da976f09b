import { expect, onTestFinished, test } from 'vitest'
import { startRelay } from '../../dev/soak/proxy.ts'
import { Adapter } from '../../lib/store/database/adapter.ts'
import { bare } from '../../lib/store/database/database.ts'
import { openPostgres } from '../../lib/store/database/postgres.ts'
import { uniqueName } from '../support/brokers.ts'
import { databaseFor } from '../support/postgres.ts'

test('a connection that goes silent is given up, so that later writes get their turn; a long script is not', async () => {
  const url = new URL(await databaseFor(uniqueName('silence')))
  const relay = await startRelay(url.host)
  url.host = relay.address
  const adapter = new Adapter(await openPostgres(url.href, 1500))
  onTestFinished(() => adapter.dispose().finally(relay.close))
  await adapter.executeScript('SELECT pg_sleep(2)')

  relay.silence()()
  await expect(adapter.executeRaw(bare('SELECT 1'))).rejects.toThrow('PostgreSQL has said nothing')
  expect(await adapter.executeRaw(bare('SELECT 1'))).toBe(1)
})
