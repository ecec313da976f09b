import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { listDeclared, putDeclared } from '../../../lib/store/declarations.ts'
import { acquireLease, LeaseLost } from '../../../lib/store/leases.ts'
import type { Store } from '../../../lib/store/store.ts'
import { tempDir, tempStore } from '../../support/lagwise.ts'

async function open(dataDir?: string) {
  const store = await tempStore(dataDir)
  onTestFinished(() => store.close())
  return store
}

async function keys({ db }: Store) {
  return (await db.setting.findMany({ where: { key: { not: 'key-check' } } })).map(({ key }) => key)
}

test("a plain write survives the rollback of someone else's transaction, and a read does not see into it", async () => {
  const store = await open()
  const [begun, mayFail] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const doomed = store.write(async (tx) => {
    await tx.setting.create({ data: { key: 'doomed', value: '' } })
    begun.resolve()
    await mayFail.promise
    throw new Error('rolled back')
  })
  await begun.promise
  const plain = store.db.setting.create({ data: { key: 'plain', value: '' } }).then()
  expect(await keys(store)).toEqual([])
  mayFail.resolve()
  await expect(doomed).rejects.toThrow('rolled back')
  await plain
  expect(await keys(store)).toEqual(['plain'])
})

test('two writers that read and then write lose no update', async () => {
  const dir = tempDir()
  const stores = [await open(dir), await open(dir)]
  await stores[0]!.db.setting.create({ data: { key: 'count', value: '0' } })
  await Promise.all(
    Array.from({ length: 60 }, (_, index) =>
      stores[index % 2]!.write(async (tx) => {
        const { value } = await tx.setting.findUniqueOrThrow({ where: { key: 'count' } })
        await tx.setting.update({ where: { key: 'count' }, data: { value: String(Number(value) + 1) } })
      }),
    ),
  )
  expect((await stores[1]!.db.setting.findUniqueOrThrow({ where: { key: 'count' } })).value).toBe('60')
})

test('a commit that fails is reported, keeps nothing, and leaves the store usable', async () => {
  const store = await open()
  await store.db
    .$executeRaw`CREATE TABLE "Child" ("parent" TEXT REFERENCES "Setting" ("key") DEFERRABLE INITIALLY DEFERRED)`
  await expect(store.write((tx) => tx.$executeRaw`INSERT INTO "Child" VALUES ('nobody')`)).rejects.toThrow()
  await store.db.setting.create({ data: { key: 'after', value: '' } })
  expect(await store.db.$queryRaw`SELECT * FROM "Child"`).toEqual([])
  expect(await keys(store)).toEqual(['after'])
})

test('a lease is refused while it is held, and its last holder writes nothing once it has moved on', async () => {
  const store = await open()
  const claim = (holder: string, nowMs: number) =>
    store.write((tx) => acquireLease(tx, { name: 'work', holder, nowMs, expiresAtMs: nowMs + 10 }))
  const first = (await claim('a', 100))!
  expect(await claim('b', 109)).toBeNull()
  const second = (await claim('b', 110))!

  await expect(store.write((tx) => tx.setting.create({ data: { key: 'a', value: '' } }), first)).rejects.toThrow(
    LeaseLost,
  )
  await store.write((tx) => tx.setting.create({ data: { key: 'b', value: '' } }), second)
  expect(await keys(store)).toEqual(['b'])
})

test('a password is not in the database, and needs the same key to be read', async () => {
  const dir = tempDir()
  const store = await tempStore(dir)
  const kafka = {
    brokers: ['a:9092'],
    sasl: { mechanism: 'plain' as const, username: 'u', password: 'hunter2-hunter2' },
  }
  await putDeclared(store, 'source', { name: 'events', kafka, origin: 'browser' }, 0)
  expect(Buffer.from((await store.db.declaration.findFirstOrThrow()).sealed).includes('hunter2')).toBe(false)
  await store.close()

  for (const file of readdirSync(dir)) expect(statSync(join(dir, file)).mode & 0o077).toBe(0)
  expect(await listDeclared(await open(dir), 'source')).toMatchObject([{ kafka }])

  writeFileSync(join(dir, 'secret.key'), 'another')
  await expect(tempStore(dir)).rejects.toThrow('encrypted with another secret key')
})

test('a database from a newer Lagwise is refused', async () => {
  const dir = tempDir()
  await (await open(dir)).db.$executeRaw`INSERT INTO "_migration" VALUES ('9999-later')`
  await expect(tempStore(dir)).rejects.toThrow('written by a newer Lagwise')
})
