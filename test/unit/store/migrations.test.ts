import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Adapter } from '../../../lib/store/database/adapter.ts'
import { query, type Runner } from '../../../lib/store/database/direct.ts'
import { openDatabase } from '../../../lib/store/database/open.ts'
import { currentSchema, MIGRATED_SCHEMA, migrationSql } from '../../../scripts/schema.ts'
import { tempDir, tempStore } from '../../support/lagwise.ts'
import { databaseUrlFor } from '../../support/postgres.ts'

const SHAPE = {
  sqlite: `SELECT t.name || '.' || c.name || ' ' || c.type || c."notnull" || c.pk || coalesce(c.dflt_value, '') AS part
           FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'
           UNION SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL`,
  postgres: `SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable, column_default, collation_name) AS part
             FROM information_schema.columns WHERE table_schema = 'public'
             UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'`,
}

async function shapeOf(db: Runner, dialect: keyof typeof SHAPE) {
  const parts = await query<{ part: string }>(db, SHAPE[dialect], [])
  return parts
    .map(({ part }) => part)
    .filter((part) => !part.includes('_migration'))
    .sort()
}

test('the migrations, applied in turn, make the database that the schema describes', async () => {
  const store = await tempStore()
  const dataDir = tempDir()
  const fresh = new Adapter(await openDatabase({ dataDir, databaseUrl: await databaseUrlFor(dataDir) }))
  await fresh.executeScript((await migrationSql(store.dialect, null, currentSchema()))!)

  const wanted = await shapeOf(fresh, store.dialect)
  expect(wanted.length).toBeGreaterThan(50)
  expect(await shapeOf(store.db, store.dialect)).toEqual(wanted)
  expect(await migrationSql(store.dialect, readFileSync(MIGRATED_SCHEMA, 'utf8'), currentSchema())).toBeNull()
  await Promise.all([store.close(), fresh.dispose()])
})

test('processes that start together on a new database migrate it once and agree on its key', async () => {
  const dataDir = tempDir()
  await databaseUrlFor(dataDir)
  const stores = await Promise.all([1, 2, 3].map(() => tempStore(dataDir)))
  const sealed = stores[0]!.vault.seal('same')
  expect(stores.map(({ vault }) => vault.open(sealed))).toEqual(['same', 'same', 'same'])
  await Promise.all(stores.map((store) => store.close()))
})
