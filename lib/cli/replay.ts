import { createReadStream } from 'node:fs'
import type { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { Alert } from '../alerts/alert.ts'
import { stepFlowAlerts } from '../alerts/flow-alerts.ts'
import { parseDurationSeconds } from '../config/duration.ts'
import { createMemory, type Memory, read } from '../lag/engine.ts'
import { parseLine, RecordingError } from '../lag/recording.ts'
import { asJson, asRow, type Replayed, TABLE_HEADER } from './replay-output.ts'

export interface ReplayOptions {
  /** `-` is standard input. */
  file: string
  sla?: string
  json: boolean
}

/** Room for a topic of 100,000 partitions. */
const LONGEST_LINE = 16 * 1024 * 1024

/** Runs a recording through the engine and the default rules. Gives the exit code. */
export async function replay(options: ReplayOptions, io: { stdout: Writable; stderr: Writable }): Promise<number> {
  const slaSeconds = options.sla === undefined ? null : parseDurationSeconds(options.sla)
  if (options.sla !== undefined && !slaSeconds) {
    io.stderr.write(`--sla must be a duration with its unit, such as 30s or 5m, not ${JSON.stringify(options.sla)}\n`)
    return 2
  }
  const name = options.file === '-' ? 'standard input' : options.file
  const step = createReplayer(slaSeconds)
  let lineNumber = 0
  let samples = 0
  let failure: RecordingError | undefined

  // A bad line ends the output in good order, so that every line before it is still written.
  async function* transform(input: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
    let output = options.json ? '' : TABLE_HEADER
    for await (const lines of splitLines(input)) {
      try {
        for (const line of lines) {
          lineNumber++
          if (line.length > LONGEST_LINE) throw new RecordingError('The line is longer than 16 MB')
          if (line.trim() === '') continue
          samples++
          output += (options.json ? asJson : asRow)(step(line))
        }
      } catch (error) {
        if (!(error instanceof RecordingError)) throw error
        failure = error
      }
      yield output
      output = ''
      if (failure) return
    }
  }

  try {
    const input = options.file === '-' ? process.stdin : createReadStream(options.file)
    await pipeline(transform(input), io.stdout, { end: false })
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    // The reader has had enough, as `head` does.
    if (code === 'EPIPE') return 0
    if (code === undefined) throw error
    io.stderr.write(`Cannot replay ${name}: ${message}\n`)
    return 1
  }
  if (failure) io.stderr.write(`${name}, line ${lineNumber}: ${failure.message}\n`)
  // A failed export leaves an empty file, which must not pass for one in which nothing paged.
  else if (samples === 0) io.stderr.write(`${name} holds no samples\n`)
  return failure || samples === 0 ? 1 : 0
}

/** Gives the whole lines in each chunk. One that outgrows the limit is given unfinished. */
async function* splitLines(input: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder()
  let unfinished = ''
  for await (const chunk of input) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n')
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop() ?? ''
    yield unfinished.length > LONGEST_LINE ? [...lines, unfinished] : lines
  }
  yield [unfinished + decoder.decode()]
}

function createReplayer(slaSeconds: number | null): (line: string) => Replayed {
  // A memory for each flow, so that what else is in the file cannot change a flow's lines.
  const flows = new Map<string, { memory: Memory; alerts: Alert[]; atMs: number; time: string }>()
  return (line) => {
    const { time, flow, sample, policy } = parseLine(line)
    const state = flows.get(flow) ?? { memory: createMemory(), alerts: [], atMs: sample.atMs, time }
    if (sample.atMs < state.atMs) {
      throw new RecordingError(
        `${time} comes after ${state.time} in flow ${JSON.stringify(flow)}; sort the file by time`,
      )
    }
    const reading = read(state.memory, flow, sample, {
      ...policy,
      slaSeconds: slaSeconds ?? policy?.slaSeconds ?? null,
    })
    state.alerts = stepFlowAlerts(state.alerts, reading, {}).filter((alert) => alert.state !== 'resolved')
    state.atMs = sample.atMs
    state.time = time
    flows.set(flow, state)
    return { time, flow, reading, alerts: state.alerts }
  }
}
