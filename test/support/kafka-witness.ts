import { spawn } from 'node:child_process'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { kafkaClassPath } from '../../dev/brokers/kafka-install.ts'
import type { Message } from '../../lib/dead-letters/message.ts'
import { kafkaBrokers } from './brokers.ts'
import { fromMaven } from './maven.ts'

/** A record with every field in hex, so that tests compare bytes. */
export interface HexRecord {
  key: string | null
  body: string | null
  headers: [string, string | null][]
}

export function toHex({ key, body, headers }: Pick<Message, 'key' | 'body' | 'headers'>): HexRecord {
  const hex = (bytes: Buffer | null) => bytes?.toString('hex') ?? null
  return {
    key: hex(key),
    body: hex(body),
    headers: headers.map(({ name, value }) => [name.toString('hex'), hex(value)]),
  }
}

type Config = Record<string, string | number>

const VERSION = '4.4.0'

/** The broker's jars hold the clients, but not Kafka Streams. */
async function classPath() {
  const clients = await kafkaClassPath(VERSION)
  const streams = await fromMaven(`kafka-streams-${VERSION}`, [`org.apache.kafka:kafka-streams:${VERSION}`])
  return `${clients}${delimiter}${join(streams, '*')}`
}

/** Starts Kafka's Java client. It ends with this process, if it is not stopped before. */
export async function startWitness(brokers = kafkaBrokers()) {
  const program = join(import.meta.dirname, 'kafka-witness.java')
  const jvm = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Xmx400m', '-cp', await classPath()]
  const child = spawn('java', [...jvm, program, brokers.join(',')])
  let errors = ''
  child.stderr.on('data', (text) => {
    errors = `${errors}${text}`.slice(-4000)
  })
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()

  async function ask(request: object) {
    child.stdin.write(`${JSON.stringify(request)}\n`)
    for (;;) {
      const { done, value } = await lines.next()
      if (done) throw new Error(`The Java client ended:\n${errors}`)
      if (!value.startsWith('reply ')) continue
      const { error, result } = JSON.parse(value.slice('reply '.length))
      if (error) throw new Error(error)
      return result
    }
  }

  async function member(request: object) {
    const name = await ask(request)
    return { leave: () => ask({ do: 'leave', member: name }) }
  }

  return {
    /** Gives the partition that the Java client chose for each record. */
    write: (topic: string, records: HexRecord[], config: Config = {}): Promise<number[]> =>
      ask({ do: 'write', topic, records, config }),
    read: (
      topic: string,
      isolation = 'read_committed',
    ): Promise<(HexRecord & { partition: number; timestampMs: number })[]> =>
      ask({ do: 'read', topic, config: { 'isolation.level': isolation, 'fetch.max.wait.ms': 10 } }),
    join: (topic: string, config: Config) => member({ do: 'join', topic, config }),
    share: (topic: string, accept: number, config: Config) => member({ do: 'share', topic, accept, config }),
    stream: (topic: string, config: Config) => member({ do: 'stream', topic, config }),
    stop: () => void child.stdin.end(),
  }
}

export type Witness = Awaited<ReturnType<typeof startWitness>>
