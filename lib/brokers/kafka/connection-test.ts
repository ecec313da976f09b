import { formatCount } from '../../lag/words.ts'
import type { Check, OpenOptions, Problem } from '../broker.ts'
import type { Cluster } from './client/cluster.ts'
import { Fault } from './client/fault.ts'
import { fetchBatches, listOffsets, topicConfigs } from './client/logs.ts'
import { Directory } from './watch/directory.ts'
import { brokerProblem, deniedGroups, hiddenByRights } from './watch/warnings.ts'

function outcome(name: string, problem: Problem | undefined, fatal: boolean, detail: string): Check {
  return problem ? { name, result: fatal ? 'failed' : 'warning', problem } : { name, result: 'passed', detail }
}

/** Each step is taken only when the caller asks for the next check. */
export async function* connectionChecks(cluster: Cluster, options: OpenOptions): AsyncGenerator<Check> {
  const refused = await cluster.refresh(null)
  yield outcome('Connect and sign in', refused?.problem, true, `Found ${formatCount(cluster.brokers.size, 'broker')}`)

  const directory = new Directory(cluster)
  const faults = await directory.list()
  const [unreachable] = [...faults].map(([broker, fault]) => brokerProblem(cluster, broker, fault))
  const addresses = [...cluster.brokers.values()].map((broker) => broker.name).join(', ')
  yield outcome('Reach every broker', unreachable, faults.size === cluster.brokers.size, addresses)

  await directory.read(0)
  const groups = [...directory.groups.values()]
  const [hidden] = await hiddenByRights(cluster, groups.length)
  const [failure] = groups.flatMap(({ commits }) =>
    commits instanceof Fault && !commits.denied ? [commits.problem] : [],
  )
  const noneReadable = groups.length > 0 && groups.every(({ commits }) => commits instanceof Fault)
  const topics = [...cluster.topics.keys()].filter((name) => !name.startsWith('__'))
  yield outcome(
    'Describe groups and topics',
    hidden ?? deniedGroups(groups, options)[0] ?? failure,
    hidden !== undefined || noneReadable,
    `Found ${formatCount(groups.length, 'group')} and ${formatCount(topics.length, 'topic')}`,
  )

  const topic = topics.find((name) => options.admits({ topic: name }, true)) ?? topics[0]
  if (topic === undefined) return
  const config = (await topicConfigs(cluster, [topic])).get(topic)
  yield outcome('Read retention', denial(config, '"loss in" is unknown'), false, `Tried on ${topic}`)

  // A fetch at the end of the log proves the right and takes no record.
  const [end] = await listOffsets(cluster, 'end', [{ topic, id: 0 }])
  const [fetched] =
    end && !(end instanceof Fault)
      ? await fetchBatches(cluster, [{ topic, id: 0, offset: end.offset, maxBytes: 1 }])
      : [end]
  const cost = 'dead letters cannot be inspected, and a transaction marker cannot be told from a stuck message'
  yield outcome('Read records', denial(fetched, cost), false, `Tried on ${topic}`)
}

function denial(result: unknown, cost: string): Problem | undefined {
  if (!(result instanceof Fault)) return undefined
  const { problem } = result
  return result.denied ? { ...problem, message: `${problem.message} Watching works without it, but ${cost}.` } : problem
}
