import type { Db } from './store.ts'

/** Install-wide values that web and worker share. */
export interface Settings {
  /** Where links in notifications point, with no trailing slash. */
  publicUrl: string
  pollIntervalMs: number
  /** A config file has declared something. */
  fromFile?: boolean
}

const DEFAULTS: Settings = { publicUrl: 'http://127.0.0.1:3000', pollIntervalMs: 10_000 }

export async function readSettings(db: Db): Promise<Settings> {
  const row = await db.setting.findUnique({ where: { key: 'settings' } })
  return { ...DEFAULTS, ...(row ? (JSON.parse(row.value) as Partial<Settings>) : {}) }
}

export async function writeSettings(tx: Db, settings: Partial<Settings>): Promise<void> {
  const value = JSON.stringify(settings)
  await tx.setting.upsert({ where: { key: 'settings' }, create: { key: 'settings', value }, update: { value } })
}
