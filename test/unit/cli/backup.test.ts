import { readdirSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { backup } from '../../../lib/cli/backup.ts'
import { openStore } from '../../../lib/store/store.ts'
import { tempDir } from '../../support/lagwise.ts'

test("a backup of an older Lagwise's database neither migrates it nor leaves a file that could pass for a backup", async () => {
  const [dataDir, into] = [tempDir(), tempDir()]
  const store = await openStore({ dataDir })
  onTestFinished(() => store.close())
  await backup(dataDir, into)
  expect(readdirSync(into)).toEqual(['lagwise.db'])

  await store.write(
    (tx) => tx.$executeRaw`DELETE FROM "_migration" WHERE "name" = (SELECT max("name") FROM "_migration")`,
  )
  const refused = tempDir()
  await expect(backup(dataDir, refused)).rejects.toThrow('last opened by another version')
  expect(readdirSync(refused)).toEqual([])
})
