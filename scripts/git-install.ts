// Runs the package's test on an install from this repository's last commit, by git URL, in place of the tarball.
// npm clones, installs and builds for that, which takes too long for `npm test`.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

const ROOT = join(import.meta.dirname, '..')
const args = ['run', '--project=app', 'test/app/package-kafka.test.ts']
const { status } = spawnSync(join(ROOT, 'node_modules/.bin/vitest'), args, {
  cwd: ROOT,
  stdio: 'inherit',
  env: { ...process.env, LAGWISE_TEST_PACKAGE: `git+${pathToFileURL(ROOT)}` },
})
process.exitCode = status ?? 1
