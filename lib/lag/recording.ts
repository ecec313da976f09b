import { z } from 'zod'
import type { FlowPolicy } from './reading.ts'
import type { LogSample, PartitionSample, QueueSample, Sample } from './sample.ts'

/** One line of a recording: one sample of one flow. docs/replay.md describes the format. */
export interface Recorded {
  flow: string
  sample: Sample
  policy?: Partial<FlowPolicy>
}

export class RecordingError extends Error {}

export function printLine({ flow, sample, policy }: Recorded): string {
  const { kind: _, atMs, consumers, problem, deadLettered, deadLetteredAtMost, ...rest } = sample
  const head = {
    time: new Date(atMs).toISOString(),
    flow,
    consumers,
    problem,
    deadLettered,
    deadLetteredAtMost,
    ...policy,
  }
  const line =
    sample.kind === 'log'
      ? { ...head, ...rest, logId: sample.logId === flow ? undefined : sample.logId }
      : { ...head, queue: rest }
  return JSON.stringify(line, (_key, value) => (typeof value === 'bigint' ? String(value) : value))
}

/** Throws a `RecordingError` that names the field at fault. `time` is given back as it was written. */
export function parseLine(text: string): Recorded & { time: string } {
  try {
    return recorded(JSON.parse(text))
  } catch {
    // An offset with more digits than a double holds is refused by the quick parse, and kept by this one.
    return recorded(parseExactly(text))
  }
}

function recorded(value: unknown): Recorded & { time: string } {
  const line = fields(value, 'The line')
  const { time, flow } = line
  if (typeof flow !== 'string' || flow === '') throw mistake('flow', 'a name', flow)
  if (typeof time !== 'string') throw mistake('time', A_TIME, time)
  if ((line.partitions == null) === (line.queue == null)) {
    throw new RecordingError('The line needs either "partitions" or "queue"')
  }
  const atMs = parseTime(time)
  const consumers = count(line.consumers, 'consumers')
  const sample = line.queue == null ? logSample(line, flow, atMs, consumers) : queueSample(line.queue, atMs, consumers)
  if (Object.keys(line).length <= 4 && line.consumers !== undefined) return { time, flow, sample }
  const policy = extras(POLICY_EXTRAS, line, '')
  Object.assign(sample, extras(SAMPLE_EXTRAS, line, ''))
  if (sample.kind === 'log') Object.assign(sample, extras(LOG_EXTRAS, line, ''))
  return { time, flow, sample, policy }
}

type Fields = Record<string, unknown>

const A_TIME = 'a time with its zone, such as 2027-01-01T00:00:10Z'
const RFC_3339 = /^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(:\d\d(\.\d+)?)?([Zz]|[+-]\d\d:?\d\d)$/
const MOST_PARTITIONS = 1_000_000
/** Far above any broker's counter, and low enough that sums of them stay whole. */
const LARGEST_COUNT = 1e14

function parseExactly(text: string): unknown {
  try {
    return JSON.parse(text, keepDigits)
  } catch (error) {
    throw new RecordingError(`Not JSON: ${(error as Error).message}. Each line must be one whole object`)
  }
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' && value > Number.MAX_SAFE_INTEGER ? context?.source : value
}

function parseTime(text: string): number {
  const atMs = RFC_3339.test(text) ? Date.parse(text) : Number.NaN
  // Date.parse would take 30 February for 2 March.
  const day = Number(text.slice(8, 10))
  if (Number.isNaN(atMs) || (day > 28 && new Date(text.slice(0, 10)).getUTCDate() !== day))
    throw mistake('time', A_TIME, text)
  return atMs
}

// The fields of every line are checked by hand, since a schema would take longer than the engine does.

function logSample(line: Fields, flow: string, atMs: number, consumers: number | null): LogSample {
  if (!Array.isArray(line.partitions)) throw mistake('partitions', 'a list', line.partitions)
  const partitions = line.partitions.map(partitionSample)
  const ascending = partitions.every(({ id }, index) => id > (partitions[index - 1]?.id ?? -1))
  if (!ascending && new Set(partitions.map(({ id }) => id)).size < partitions.length) {
    throw new RecordingError('"partitions" lists the same id twice')
  }
  return { kind: 'log', atMs, consumers, logId: flow, partitions }
}

function partitionSample(value: unknown, index: number): PartitionSample {
  try {
    const given = fields(value, 'It')
    const id = count(given.id, 'id')
    if (id === null || id >= MOST_PARTITIONS) throw mistake('id', `a whole number below ${MOST_PARTITIONS}`, given.id)
    if (given.end === undefined) throw mistake('end', AN_OFFSET, undefined)
    if (given.committed === undefined) throw mistake('committed', AN_OFFSET, undefined)
    const end = offset(given.end, 'end')
    const partition = { id, end, committed: offset(given.committed, 'committed'), start: offset(given.start, 'start') }
    const plain = (given.stable ?? given.backlog ?? given.problem ?? given.probe ?? given.landmarks) === undefined
    return plain ? partition : { ...partition, ...extras(PARTITION_EXTRAS, given, '') }
  } catch (error) {
    throw error instanceof RecordingError ? new RecordingError(`partitions[${index}]: ${error.message}`) : error
  }
}

function queueSample(value: unknown, atMs: number, consumers: number | null): QueueSample {
  const given = fields(value, '"queue"')
  if (given.ready === undefined) throw mistake('queue.ready', A_COUNT, undefined)
  const sample: QueueSample = {
    kind: 'queue',
    atMs,
    consumers,
    ready: count(given.ready, 'queue.ready'),
    unacked: given.unacked === undefined ? 0 : count(given.unacked, 'queue.unacked'),
    published: count(given.published, 'queue.published'),
    completed: count(given.completed, 'queue.completed'),
  }
  const plain = Object.keys(given).every((key) => key in sample)
  return plain ? sample : { ...sample, ...extras(QUEUE_EXTRAS, given, 'queue.') }
}

function fields(value: unknown, name: string): Fields {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Fields
  throw new RecordingError(`${name} must be a JSON object`)
}

const AN_OFFSET = 'an offset or null'
const A_COUNT = 'a whole number or null'
const DIGITS = /^\d{1,19}$/

/** Kafka and its exporters write -1 for no offset. */
function offset(value: unknown, name: string): bigint | null {
  if (typeof value === 'string' && DIGITS.test(value)) return BigInt(value)
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= 0) return BigInt(value)
  if (value == null || value === -1 || value === '-1') return null
  throw mistake(name, AN_OFFSET, value)
}

function count(value: unknown, name: string): number | null {
  if (value == null) return null
  const number = typeof value === 'string' && DIGITS.test(value) ? Number(value) : value
  if (typeof number !== 'number' || !Number.isInteger(number) || number < 0) throw mistake(name, A_COUNT, value)
  if (number > LARGEST_COUNT) throw mistake(name, `at most ${LARGEST_COUNT}`, value)
  return number
}

function mistake(name: string, expected: string, value: unknown): RecordingError {
  if (value === undefined) return new RecordingError(`"${name}" is missing: expected ${expected}`)
  const shown = typeof value === 'object' && value !== null ? 'an object or list' : JSON.stringify(value).slice(0, 60)
  return new RecordingError(`"${name}" must be ${expected}, not ${shown}`)
}

function extras<Shape>(schema: z.ZodType<Shape>, given: Fields, prefix: string): Shape {
  const result = schema.safeParse(given)
  if (result.success) return result.data
  const [issue] = result.error.issues
  throw new RecordingError(`"${prefix}${issue?.path.join('.')}": ${issue?.message}`)
}

const amount = z.number().nonnegative().max(LARGEST_COUNT)
/** "For ever" is often written as the largest 64-bit number. */
const limit = z.number().nonnegative()
const anOffset = z.union([z.string().regex(DIGITS), z.int().nonnegative()]).transform(BigInt)

const SAMPLE_EXTRAS = z
  .object({ problem: z.string(), deadLettered: amount.nullable(), deadLetteredAtMost: amount })
  .partial()

const POLICY_EXTRAS = z
  .object({
    slaSeconds: z.number().positive().nullable(),
    processingMs: z.number().positive(),
    downstreamLimit: z.int().positive(),
    utilisation: z.number().positive().max(1),
    commitsLastOffset: z.boolean(),
    holdSeconds: amount,
  })
  .partial()

const LOG_EXTRAS = z
  .object({
    logId: z.string(),
    groupType: z.enum(['classic', 'consumer', 'share', 'streams']),
    groupState: z.string(),
    members: z.array(z.object({ id: z.string(), clientId: z.string(), host: z.string(), partitions: z.array(amount) })),
    retentionMs: limit.nullable(),
    limitedBySize: z.boolean(),
    messagesKept: limit.positive(),
    compacted: z.boolean(),
  })
  .partial()

const PARTITION_EXTRAS = z
  .object({
    stable: anOffset,
    backlog: amount,
    problem: z.string(),
    probe: z.discriminatedUnion('found', [
      z.object({ found: z.literal('record'), offset: anOffset, timestampMs: z.number() }),
      z.object({ found: z.enum(['markers-only', 'aborted-only']), upTo: anOffset }),
      z.object({ found: z.literal('unreadable'), reason: z.string() }),
    ]),
    landmarks: z.object({
      origin: z.enum(['timestamps', 'polls']),
      points: z.array(z.object({ atMs: amount, end: anOffset })),
    }),
  })
  .partial()

const QUEUE_EXTRAS = z
  .object({
    delivered: amount,
    redelivered: amount,
    headTimestampMs: amount,
    prefetch: amount.nullable(),
    messageTtlMs: limit.nullable(),
    dropHeadLength: limit.nullable(),
    deadLetters: z.boolean(),
    alarm: z.string(),
    stream: z.literal(true),
    backfill: z.array(
      z.object({ atMs: amount, depth: amount, published: amount.nullable(), completed: amount.nullable() }),
    ),
  })
  .partial()
