#!/usr/bin/env node
import { isMainThread } from 'node:worker_threads'

// Nothing else is loaded before this check: on an older Node, the SQLite addon crashes without a word.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(`Lagwise needs Node.js 24 or later, and this is ${process.version}.`)
  process.exit(1)
}

if (isMainThread) await (await import('./program.ts')).runProgram(process.argv, new URL(import.meta.url))
else await (await import('../worker/thread.ts')).runWorkerThread()
