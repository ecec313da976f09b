import type { Db } from './store.ts'

/** Why the config file as it now stands is not the one in force. */
export interface ConfigProblem {
  sinceMs: number
  /** A line for each mistake, with its file, line and key. */
  message: string
}

const key = 'config-problem'

export async function readConfigProblem(db: Db): Promise<ConfigProblem | null> {
  const row = await db.setting.findUnique({ where: { key } })
  return row && JSON.parse(row.value)
}

export async function writeConfigProblem(tx: Db, problem: ConfigProblem | null): Promise<void> {
  const value = JSON.stringify({ version: 1, ...problem })
  if (problem) await tx.setting.upsert({ where: { key }, create: { key, value }, update: { value } })
  else await tx.setting.deleteMany({ where: { key } })
}
