import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { commitOffsets } from '../../dev/brokers/kafka-commits.ts'
import { Cluster } from '../../lib/brokers/kafka/client/cluster.ts'
import { Fault } from '../../lib/brokers/kafka/client/fault.ts'
import { listOffsets } from '../../lib/brokers/kafka/client/logs.ts'
import { kafkajs } from '../../test/support/brokers.ts'

const PARTITIONS_PER_TOPIC = 10
const RECORDS_PER_PARTITION = 10
const TOPICS_AT_A_TIME = 50

export interface Layout {
  brokers: string[]
  groups: string[]
  partitions: { topic: string; id: number }[]
  /** What every contender must report. */
  backlog: number
}

/** As many topics as groups, ten partitions each. Every group is behind on some of them, and has no members. */
export async function populate(brokers: string[], groupCount: number, topicsPerGroup = 2): Promise<Layout> {
  const topics = Array.from({ length: groupCount }, (_, index) => `topic-${index}`)
  const groups = topics.map((_, index) => `group-${index}`)
  const ids = Array.from({ length: PARTITIONS_PER_TOPIC }, (_, id) => id)
  const cluster = new Cluster(brokers, {}, 120_000)
  const [admin, producer] = [kafkajs(brokers).admin(), kafkajs(brokers).producer()]
  await Promise.all([admin.connect(), producer.connect()])

  for (let from = 0; from < topics.length; from += TOPICS_AT_A_TIME) {
    const some = topics.slice(from, from + TOPICS_AT_A_TIME)
    const asks = some.flatMap((topic) => ids.map((id) => ({ topic, id })))
    await admin.createTopics({
      waitForLeaders: false,
      timeout: 120_000,
      topics: some.map((topic) => ({ topic, numPartitions: PARTITIONS_PER_TOPIC })),
    })
    while ((await listOffsets(cluster, 'end', asks)).some((answer) => answer instanceof Fault)) await sleep(100)
    const messages = ids.flatMap((partition) =>
      Array(RECORDS_PER_PARTITION).fill({ partition, value: 'x'.repeat(100) }),
    )
    await producer.sendBatch({ topicMessages: some.map((topic) => ({ topic, messages })) })
  }

  let backlog = 0
  for (const [index, group] of groups.entries()) {
    const offsets = ids.map((id) => (index + id) % (RECORDS_PER_PARTITION + 1))
    const read = Array.from({ length: topicsPerGroup }, (_, step) => [`topic-${(index + step) % groupCount}`, offsets])
    await commitOffsets(cluster, group, Object.fromEntries(read))
    backlog += read.length * offsets.reduce((sum, offset) => sum + RECORDS_PER_PARTITION - offset, 0)
  }
  cluster.close()
  await Promise.all([admin.disconnect(), producer.disconnect()])
  return { brokers, groups, backlog, partitions: topics.flatMap((topic) => ids.map((id) => ({ topic, id }))) }
}

/** A process's user and system time, to 10 ms. NaN where there is no /proc. */
export function cpuMs(pid: number | undefined): number {
  if (process.platform !== 'linux') return Number.NaN
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? []
  return (Number(fields[11]) + Number(fields[12])) * 10
}
