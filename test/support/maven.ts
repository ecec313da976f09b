import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { cached } from '../../dev/brokers/cache.ts'
import { run } from '../../dev/brokers/processes.ts'

/** A cached directory that holds these artifacts from Maven Central, without what they depend on. */
export function fromMaven(name: string, artifacts: string[], unpack = false) {
  return cached(name, async (directory) => {
    // A repository of its own, because two Maven runs cannot safely share one.
    const repository = join(directory, 'repository')
    for (const artifact of artifacts) {
      await run('mvn', [
        ...['--batch-mode', '--quiet', `-Dmaven.repo.local=${repository}`, 'dependency:copy'],
        ...[`-Dartifact=${artifact}`, `-DoutputDirectory=${directory}`],
      ])
    }
    await rm(repository, { recursive: true })
    if (unpack) await run('sh', ['-c', 'cd "$1" && tar xzf *.tar.gz && rm *.tar.gz', 'sh', directory])
  })
}
