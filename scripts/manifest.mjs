// `npm pack` puts package.json in the tarball as it finds it. So for that moment the checkout's is set aside, and one
// stands in that has no pinned Node, no development tools and no scripts that need the source.
import { readFileSync, renameSync, writeFileSync } from 'node:fs'

const MANIFEST = new URL('../package.json', import.meta.url)
const SET_ASIDE = new URL('../package.checkout.json', import.meta.url)
const CHECKOUT_ONLY = ['scripts', 'optionalDependencies', 'devDependencies', 'overrides', 'allowScripts']

if (process.argv[2] === 'restore') renameSync(SET_ASIDE, MANIFEST)
else {
  const kept = Object.entries(JSON.parse(readFileSync(MANIFEST, 'utf8'))).filter(
    ([key]) => !CHECKOUT_ONLY.includes(key),
  )
  renameSync(MANIFEST, SET_ASIDE)
  writeFileSync(MANIFEST, `${JSON.stringify({ ...Object.fromEntries(kept), engines: { node: '>=24' } }, null, 2)}\n`)
  console.error('package.json is set aside. If packing fails, run: node scripts/manifest.mjs restore')
}
