import { createWriteStream } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { replay } from '../../lib/cli/replay.ts'
import { printLine } from '../../lib/lag/recording.ts'
import type { Sample } from '../../lib/lag/sample.ts'
import type { Run } from './simulate.ts'

export interface Speed {
  samples: number
  partitionsPerSample: number
  samplesPerSecond: number
}

function named(sample: Sample, logId: string): Sample {
  return sample.kind === 'log' ? { ...sample, logId } : sample
}

/** Records the runs to a file and times `replay --json` on it, from the first byte read to the last written. */
export async function timeReplay(entries: Iterable<Run>): Promise<Speed> {
  let samples = 0
  let partitions = 0
  function* lines(): Generator<string> {
    for (const run of entries) {
      const flow = `flow-${samples}`
      samples += run.samples.length
      partitions += run.samples.length * run.setup.shares.length
      yield run.samples.map((sample) => `${printLine({ flow, sample: named(sample, flow) })}\n`).join('')
    }
  }
  const folder = await mkdtemp(join(tmpdir(), 'lagwise-bench-'))
  try {
    const file = join(folder, 'samples.jsonl')
    await pipeline(lines(), createWriteStream(file))
    const stdout = new Writable({ write: (_chunk, _encoding, done): void => done() })
    const began = performance.now()
    if ((await replay({ file, sla: '5m', json: true }, { stdout, stderr: process.stderr })) !== 0)
      throw new Error('Replay failed')
    const seconds = (performance.now() - began) / 1000
    return { samples, partitionsPerSample: partitions / samples, samplesPerSecond: samples / seconds }
  } finally {
    await rm(folder, { recursive: true })
  }
}
