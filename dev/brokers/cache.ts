import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/**
 * The cache directory called `name`, which `fill` creates on first use. Each attempt fills a directory of its own and
 * publishes it with one symbolic link, so an interrupted or concurrent attempt is never seen half done. (A rename would
 * not do: a conda environment cannot be moved.)
 */
export async function cached(name: string, fill: (directory: string) => Promise<void>): Promise<string> {
  const root = resolve(process.env.LAGWISE_CACHE_DIR || join(homedir(), '.cache', 'lagwise'))
  const link = join(root, name)
  if (existsSync(link)) return realpath(link)

  console.error(`Fetching ${name} into ${root} (once)`)
  await mkdir(root, { recursive: true })
  const attempt = await mkdtemp(`${link}.`)
  try {
    await fill(attempt)
    // A link left dangling by someone who deleted its directory.
    if (!existsSync(link)) await rm(link, { force: true })
    await symlink(attempt, link)
  } catch (error) {
    await rm(attempt, { recursive: true, force: true })
    const anotherAttemptWon = existsSync(link)
    if (!anotherAttemptWon) throw error
  }
  return realpath(link)
}
