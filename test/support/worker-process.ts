// The worker alone, from source, on the data directory given. Tests start it so as to `kill -9` it.
import { createLog } from '../../lib/log.ts'
import { runLoops } from '../../lib/worker/loops.ts'
import { tempStore } from './lagwise.ts'

// It ends with the test that started it.
process.stdin.resume().on('end', () => process.exit(1))
const store = await tempStore(process.argv[2])
await runLoops({ store, log: createLog('worker').child({}, { level: 'error' }), signal: new AbortController().signal })
