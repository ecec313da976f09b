// Builds dist/: the CLI and worker as one bundle, and the pages as Next's standalone output.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import packageJson from '../package.json' with { type: 'json' }
import { ROOT } from './schema.ts'

await import('./generate.ts')

const next = join(ROOT, '.next')
execFileSync(process.execPath, [join(ROOT, 'node_modules/next/dist/bin/next'), 'build'], {
  cwd: ROOT,
  stdio: ['ignore', process.stderr, 'inherit'],
  env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
})

// Put together aside, so that a build that fails leaves the last one whole.
const staging = join(next, 'dist')
rmSync(staging, { recursive: true, force: true })
await build({
  absWorkingDir: ROOT,
  entryPoints: { lagwise: 'lib/cli/main.ts' },
  outdir: staging,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node24',
  minifyWhitespace: true,
  // These find native code or WebAssembly beside their own files.
  external: Object.keys(packageJson.dependencies),
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
})

const copy = { recursive: true, dereference: true }
cpSync(join(next, 'standalone'), join(staging, 'web'), copy)
cpSync(join(next, 'static'), join(staging, 'web/.next/static'), copy)
if (existsSync(join(ROOT, 'public'))) cpSync(join(ROOT, 'public'), join(staging, 'web/public'), copy)
rmSync(join(staging, 'web/server.js'))

rmSync(join(ROOT, 'dist'), { recursive: true, force: true })
renameSync(staging, join(ROOT, 'dist'))
