import { statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../errors.ts'
import { type LoadedConfig, loadConfig } from './load.ts'

// Files are polled. An event watch follows an inode, which an editor's rename or Kubernetes' symlink swap replaces.
const EVERY_MS = 500
/** What refuses a file may lie outside it: a name taken in the browser, or a database that is away. */
const RETRY_MS = 15_000

export interface Reloading {
  /** Puts a config in force, or throws. */
  apply(loaded: LoadedConfig): Promise<void>
  refused(error: unknown): Promise<void>
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path)
    // A pipe can be read only once, so it never counts as changed.
    return stats.isFile() ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : 'not a file'
  } catch {
    return 'missing'
  }
}

/** A config file, and the files that it reads with `${file:PATH}`. */
export class ConfigFile {
  readonly #path: string
  /** Each as it was just before it was last read, so that no change falls between a read and the watch. */
  readonly #stamps = new Map<string, string>()

  constructor(path: string) {
    this.#path = path
  }

  load(): LoadedConfig {
    this.#stamps.clear()
    return loadConfig(this.#path, process.env, (path) => this.#stamps.set(path, stampOf(path)))
  }

  /** Reloads after each change, until the signal aborts. */
  async watch({ apply, refused }: Reloading, signal: AbortSignal, everyMs = EVERY_MS): Promise<void> {
    let lastSeen = ''
    let retryAtMs = Infinity
    while (await sleep(everyMs, true, { signal }).catch(() => false)) {
      const seen = [...this.#stamps.keys()].map(stampOf).join()
      // A file that is still being written is left until it stands still.
      const still = seen === lastSeen
      lastSeen = seen
      if (!still || (seen === [...this.#stamps.values()].join() && performance.now() < retryAtMs)) continue
      try {
        await apply(this.#reload())
        retryAtMs = Infinity
      } catch (error) {
        retryAtMs = performance.now() + RETRY_MS
        await refused(error)
      }
    }
  }

  #reload(): LoadedConfig {
    const loaded = this.load()
    // `render > lagwise.yaml` empties the file first, and leaves it so if it fails. That must not end all watching.
    if (loaded.blank)
      throw new UserError('invalid', `${this.#path}: The file is empty. To remove all that it declared, write {} in it`)
    return loaded
  }
}
