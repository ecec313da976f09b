import { setTimeout as sleep } from 'node:timers/promises'
import { Cluster } from '../../lib/brokers/kafka/client/cluster.ts'
import { orThrow } from '../../lib/brokers/kafka/client/fault.ts'
import { fetchCommits } from '../../lib/brokers/kafka/client/groups.ts'
import { listOffsets } from '../../lib/brokers/kafka/client/logs.ts'
import { kafkajs } from '../../test/support/brokers.ts'
import type { Layout } from './cluster.ts'

const KAFKAJS_CALLS_AT_A_TIME = 16

export interface Rival {
  name: string
  /** One whole poll. Gives the total backlog, or null if its answer is not ours to read. */
  poll(): Promise<number | null>
  close(): Promise<void>
}

/** The floor: the two requests without which there is no lag, with every name known in advance. */
export async function bareRequests({ brokers, groups, partitions }: Layout): Promise<Rival> {
  const cluster = new Cluster(brokers, {}, 60_000)
  orThrow(await cluster.refresh(null))
  const coordinator = orThrow(await cluster.coordinator('group', groups[0] ?? ''))
  const firstIndex = new Map(partitions.map(({ topic, id }, index) => [topic, index - id]))
  return {
    name: 'Bare requests',
    async poll(): Promise<number> {
      const commits = orThrow(await fetchCommits(coordinator, false, groups))
      const ends = (await listOffsets(cluster, 'end', partitions)).map((answer) => orThrow(answer).offset)
      let backlog = 0
      for (const topic of commits.flatMap((group) => group.topics)) {
        const first = firstIndex.get(topic.name) ?? Number.NaN
        for (const { id, offset } of topic.commits) backlog += Number((ends[first + id] ?? 0n) - offset)
      }
      return backlog
    },
    close: async (): Promise<void> => cluster.close(),
  }
}

/** What a careful person would write with kafkajs's public API. */
export async function kafkajsScript({ brokers }: Layout): Promise<Rival> {
  const admin = kafkajs(brokers).admin()
  await admin.connect()
  return {
    name: 'kafkajs script',
    async poll(): Promise<number> {
      const { groups } = await admin.listGroups()
      const commits = (await inParallel(groups, ({ groupId }) => admin.fetchOffsets({ groupId }))).flat()
      const ends = new Map<string, number>()
      await inParallel([...new Set(commits.map(({ topic }) => topic))], async (topic) => {
        for (const { partition, high } of await admin.fetchTopicOffsets(topic)) ends.set(`${topic}/${partition}`, +high)
      })
      return commits
        .flatMap(({ topic, partitions }) =>
          partitions.map((each) => (ends.get(`${topic}/${each.partition}`) ?? 0) - +each.offset),
        )
        .reduce((sum, lag) => sum + lag, 0)
    },
    close: (): Promise<void> => admin.disconnect(),
  }
}

/** An exporter that polls on each scrape. Its metric names are its own, so all we check is that it saw every group. */
export async function peerScrape({ brokers, groups }: Layout, url: string): Promise<Rival> {
  const scrape = async (): Promise<string> => (await fetch(url)).text()
  const seesAll = (metrics: string): boolean => new Set(metrics.match(/"group-\d+"/g)).size === groups.length
  console.error(`Point the peer at ${brokers.join(',')}. Waiting until ${url} shows every group.`)
  while (!seesAll(await scrape().catch(() => ''))) await sleep(1000)
  return {
    name: `Peer at ${url}`,
    poll: (): Promise<null> => scrape().then(() => null),
    close: async (): Promise<void> => {},
  }
}

async function inParallel<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = []
  const queue = items.values()
  const drain = async (): Promise<void> => {
    for (const item of queue) results.push(await work(item))
  }
  await Promise.all(Array.from({ length: KAFKAJS_CALLS_AT_A_TIME }, drain))
  return results
}
