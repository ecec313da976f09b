import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { isMarkedAsUntransferable } from 'node:worker_threads'

// V8 sizes its heaps for the machine, not for the program. These keep Lagwise's memory the same on a large one.

const SEMI_SPACE_FLAG = '--max-semi-space-size'
const SEMI_SPACE_MB = 8
/** V8 counts a young generation as three semi-spaces. */
export const YOUNG_HEAP_MB = 3 * SEMI_SPACE_MB

/** Left alone, a heap grows to four times what is live, and each poll's garbage would fill it. */
const GROWTH_PERCENT = 30
const JOB_ROOM_BYTES = 40 * 2 ** 20
const MOST_GROWTH_PERCENT = 100

/** glibc would otherwise keep what each thread has freed, and its own arena for each. */
const MALLOC = { MALLOC_ARENA_MAX: '2', MALLOC_MMAP_THRESHOLD_: '1048576', MALLOC_TRIM_THRESHOLD_: '8388608' }

let runningJobs = 0

/**
 * The main thread's young generation grows to 128 MB under load, and can be limited only as Node starts. So this
 * starts Node again in the same process, unless the limit was given, or that cannot be done or would cut a channel.
 */
export function restartWithSmallYoungHeap(): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ').replaceAll('_', '-').includes(SEMI_SPACE_FLAG)
  // Node's permission model counts this as starting a child.
  const forbidden = process.permission?.has('child') === false
  if (given || forbidden || process.platform === 'win32' || process.channel) return
  const flags = [...process.execArgv, `${SEMI_SPACE_FLAG}=${SEMI_SPACE_MB}`]
  process.execve?.(process.execPath, [process.execPath, ...flags, ...process.argv.slice(1)], {
    ...MALLOC,
    ...process.env,
  })
}

export function limitHeapGrowth(percent = GROWTH_PERCENT): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`)
}

/** A job's buffers count towards the limit, and would have a small heap collected whole every few thousand messages. */
export async function withHeapRoom<Result>(job: () => Promise<Result>): Promise<Result> {
  const percent = Math.round((100 * JOB_ROOM_BYTES) / getHeapStatistics().used_heap_size)
  if (runningJobs++ === 0) limitHeapGrowth(Math.max(GROWTH_PERCENT, Math.min(MOST_GROWTH_PERCENT, percent)))
  try {
    return await job()
  } finally {
    if (--runningJobs === 0) limitHeapGrowth()
  }
}

/**
 * Frees the whole buffer under `bytes`, and leaves every view of it empty. V8 lets some 64 MB of dead buffers gather
 * before it collects any, and the allocator then keeps that room.
 */
export function freeNow({ buffer }: Uint8Array): void {
  // That marks Node's pool, which small buffers share.
  if (!isMarkedAsUntransferable(buffer)) (buffer as ArrayBuffer).transfer(0)
}
