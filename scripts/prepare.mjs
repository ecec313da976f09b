// Installs and builds, if either is out of date. It runs before anything is installed, on whatever Node the machine
// has, so it is plain JavaScript with no dependencies.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..')
const BUILD_INPUTS = [
  'app',
  'lib',
  'prisma',
  'public',
  'scripts/build.ts',
  'next.config.ts',
  'package.json',
  'package-lock.json',
]

function filesUnder(path) {
  if (!existsSync(join(ROOT, path)) || path === 'lib/store/generated') return []
  if (!statSync(join(ROOT, path)).isDirectory()) return [path]
  return readdirSync(join(ROOT, path))
    .sort()
    .flatMap((name) => filesUnder(`${path}/${name}`))
}

function fingerprint(paths) {
  const hash = createHash('sha256')
  for (const file of paths.flatMap(filesUnder)) hash.update(file).update(readFileSync(join(ROOT, file)))
  return hash.digest('hex')
}

function npm(message, command) {
  console.error(message)
  const { status } = spawnSync(`npm ${command}`, {
    cwd: ROOT,
    shell: true,
    stdio: ['ignore', process.stderr, 'inherit'],
  })
  if (status !== 0) process.exit(status ?? 1)
}

/** npm keeps a record of what it has installed, whoever asked for it. */
function isInstalled() {
  const packagesIn = (file) =>
    existsSync(join(ROOT, file)) ? JSON.parse(readFileSync(join(ROOT, file), 'utf8')).packages : {}
  const installed = packagesIn('node_modules/.package-lock.json')
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || installed[path]?.version === version || (optional && !installed[path]),
  )
}

if (!isInstalled()) npm('Installing', 'ci --include=dev --include=optional --loglevel=error')

const stampFile = join(ROOT, 'dist/.built-from')
const stamp = fingerprint(BUILD_INPUTS)
if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  npm('Building', 'run --silent build')
  writeFileSync(stampFile, stamp)
}
