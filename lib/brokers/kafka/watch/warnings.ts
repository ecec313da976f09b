import type { OpenOptions, Problem } from '../../broker.ts'
import type { Cluster } from '../client/cluster.ts'
import { Fault } from '../client/fault.ts'
import { fetchCommits } from '../client/groups.ts'
import type { Link } from '../client/link.ts'
import type { Group } from './directory.ts'
import type { Log } from './log.ts'

/** Names nothing. Kafka checks rights before existence, so its answer tells a hidden cluster from an empty one. */
const NOBODY = 'lagwise-rights-check'
const GROUP_AUTHORIZATION_FAILED = 30

function some(names: string[]): string {
  return names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ')
}

/** The addresses in the settings answered, so a broker that cannot be reached may be advertising a wrong one. */
export function brokerProblem(cluster: Cluster, broker: Link, fault: Fault): Problem {
  const { code, message } = fault.problem
  if (cluster.isSeed(broker) || !['dns', 'refused', 'timeout'].includes(code)) return fault.problem
  return {
    code: 'advertised-address',
    message: `The cluster advertises a broker at ${broker.name}, which cannot be reached from here. ${message}`,
    fix: 'If that broker is up, set its advertised.listeners to an address that Lagwise can reach.',
  }
}

export function deniedGroups(groups: Iterable<Group>, { admits }: OpenOptions): Problem[] {
  const denied = [...groups].filter(
    ({ name, commits }) => commits instanceof Fault && commits.denied && admits({ group: name }, true),
  )
  if (denied.length === 0) return []
  const subject = `${denied.length === 1 ? 'group' : 'groups'} ${some(denied.map((group) => group.name))}`
  const message = `Lagwise's Kafka user lacks Describe on ${subject}, so that lag is unknown.`
  return [{ code: 'permission', message, fix: 'Grant it with an ACL that allows Describe.' }]
}

export function deniedTopics(cluster: Cluster): Problem[] {
  const denied = [...cluster.absent].filter(([name, fault]) => fault.denied && name !== NOBODY).map(([name]) => name)
  if (denied.length === 0) return []
  const message = `Lagwise's Kafka user lacks Describe on ${some(denied)}, which it would watch.`
  return [{ code: 'permission', message, fix: 'Grant it with an ACL that allows Describe.' }]
}

export function deniedConfigs(logs: Log[]): Problem[] {
  const denied = logs.filter((log) => log.configDenied).map((log) => log.name)
  if (denied.length === 0) return []
  const message = `Lagwise's Kafka user lacks DescribeConfigs on ${some(denied)}, so "loss in" is unknown there.`
  return [{ code: 'permission', message, fix: 'Grant it with an ACL that allows DescribeConfigs.' }]
}

/** Kafka silently leaves out what a user may not describe. */
export async function hiddenByRights(cluster: Cluster, groupCount: number): Promise<Problem[]> {
  const hidden: string[] = []
  if (cluster.topics.size === 0) {
    const topic = await cluster.describe(NOBODY)
    if (topic instanceof Fault && topic.denied) hidden.push('topic')
  }
  const broker = cluster.brokers.values().find((link) => link.isOpen)
  if (groupCount === 0 && broker) {
    const reply = await fetchCommits(broker, false, [NOBODY])
    if (!(reply instanceof Fault) && reply[0]?.errorCode === GROUP_AUTHORIZATION_FAILED) hidden.push('group')
  }
  return hidden.map((kind) => ({
    code: 'permission',
    message: `Lagwise's Kafka user can see no ${kind}.`,
    fix: `Grant it Describe on the ${kind}s to watch.`,
  }))
}
