import type { Cluster } from '../client/cluster.ts'
import { COORDINATOR_NOT_AVAILABLE, Fault, faultOf } from '../client/fault.ts'
import { describeGroups, fetchCommits, type ListedGroup, listGroups } from '../client/groups.ts'
import type { Link } from '../client/link.ts'
import type { GroupCommits } from '../wire/commit-codecs.ts'
import type { GroupMember } from '../wire/member-codecs.ts'
import type { Flow } from './flow.ts'
import { isDue, type Pace } from './schedule.ts'

const MEMBERS: Pace = { perPoll: 200, maxPolls: 3 }

/** Kafka's default for how long a dead replica stays counted as in sync, and can hold back the newest commits. */
const HANDOVER_MS = 30_000
const NOBODY: GroupMember[] = []

export interface Group extends ListedGroup {
  /** Whether a broker named it in this poll. */
  listed: boolean
  coordinator: Link | Fault
  commits: GroupCommits['topics'] | Fault
  /** The last commits that were believed, and who gave them. */
  trusted: { commits: GroupCommits['topics']; coordinator: Link | Fault }
  /** Until then, its coordinator is new to it. */
  handoverUntilMs: number
  /** Null when the coordinator would not say. The same array until the group is described again. */
  members: GroupMember[] | null
  /** By topic. Null where the source's patterns leave the flow out. */
  flows: Map<string, Flow | null>
  /** The topics on which it had a flow that has not been seen since, nor been found to be gone. */
  unseen: Set<string>
}

/** Every group of a cluster, with its commits and members. */
export class Directory {
  readonly groups = new Map<string, Group>()
  readonly #cluster: Cluster

  constructor(cluster: Cluster) {
    this.#cluster = cluster
  }

  /** Gives the brokers whose groups could not be listed. A broker lists its own groups, which spares a lookup. */
  async list(): Promise<Map<Link, Fault>> {
    const faults = new Map<Link, Fault>()
    for (const group of this.groups.values()) group.listed = false
    const listOn = async (broker: Link): Promise<void> => {
      const listed = await listGroups(broker)
      if (listed instanceof Fault) faults.set(broker, listed)
      else for (const group of listed) this.#note(group, broker)
    }
    await Promise.all(this.#cluster.brokers.values().map(listOn))
    return faults
  }

  /** After `list`, takes up a flow that an earlier connection saw. If no broker listed its group, `read` asks for it. */
  recall({ group: name, topic }: Flow['address']): void {
    const unlisted = { name, type: 'classic', state: '', subscribes: false } as const
    const group = this.groups.get(name) ?? { ...createGroup(unlisted, unanswered({ name })), listed: false }
    this.groups.set(name, group)
    group.unseen.add(topic)
  }

  async read(poll: number): Promise<void> {
    const groups = [...this.groups.values()]
    // A group is also missing from the lists while its coordinator is down or moving. Only its own can say it is gone.
    await this.#locate(groups.filter((group) => !group.listed))
    const live = groups.filter((group) => group.listed && group.state !== 'Empty')
    const due = live.filter(
      (group, index) => !group.members || group.state !== 'Stable' || isDue(MEMBERS, live.length, poll, index),
    )
    await Promise.all([this.#readCommits(groups), this.#describe(due)])

    const moved = groups.filter(({ listed, commits }) => listed && commits instanceof Fault && commits.retriable)
    await this.#locate(moved)
    await this.#readCommits(moved)
    for (const group of groups) {
      if (group.listed) continue
      group.members = null
      if (!(group.commits instanceof Fault) && group.commits.length === 0) this.groups.delete(group.name)
    }
  }

  #note(listed: ListedGroup, coordinator: Link): void {
    const known = this.groups.get(listed.name)
    const members = listed.state === 'Empty' ? NOBODY : known?.state === listed.state ? known.members : null
    const group = known ?? createGroup(listed, coordinator)
    group.type = listed.type
    group.state = listed.state
    group.subscribes = listed.subscribes
    group.listed = true
    group.coordinator = coordinator
    group.members = members
    if (!known) this.groups.set(listed.name, group)
  }

  async #locate(groups: Group[]): Promise<void> {
    if (groups.length === 0) return
    const found = await this.#cluster.coordinators('group', names(groups))
    for (const group of groups) group.coordinator = found.get(group.name) ?? unanswered(group)
  }

  async #readCommits(groups: Group[]): Promise<void> {
    const nowMs = Date.now()
    await askCoordinators(
      groups,
      (group) => group.type === 'share',
      fetchCommits,
      (group, answer) => takeCommits(group, answer instanceof Fault ? answer : answer.topics, nowMs),
    )
  }

  async #describe(groups: Group[]): Promise<void> {
    await askCoordinators(
      groups,
      (group) => group.type,
      describeGroups,
      (group, answer) => {
        // Dead is also what the classic request says of a group that has just changed type.
        const described = answer instanceof Fault || answer.state === 'Dead' ? null : answer
        group.members = described?.members ?? null
        group.state = described?.state ?? group.state
      },
    )
  }
}

function createGroup({ name, type, state, subscribes }: ListedGroup, coordinator: Link | Fault): Group {
  return {
    name,
    type,
    state,
    subscribes,
    listed: true,
    coordinator,
    commits: [],
    trusted: { commits: [], coordinator },
    handoverUntilMs: 0,
    members: null,
    flows: new Map(),
    unseen: new Set(),
  }
}

/**
 * A coordinator that has just taken a group over answers, with no error, from before its newest commits. That would
 * read as a rewind or as a deleted group, so for a while a step back is not believed.
 */
function takeCommits(group: Group, commits: Group['commits'], nowMs: number): void {
  const { trusted, coordinator } = group
  if (commits instanceof Fault ? commits.retriable : coordinator !== trusted.coordinator) {
    group.handoverUntilMs = nowMs + HANDOVER_MS
  }
  group.commits = commits
  if (commits instanceof Fault) return
  trusted.coordinator = coordinator
  if (nowMs < group.handoverUntilMs && stepsBack(trusted.commits, commits)) group.commits = unanswered(group)
  else trusted.commits = commits
}

function stepsBack(before: GroupCommits['topics'], after: GroupCommits['topics']): boolean {
  const topics = new Map(
    after.map(({ name, commits }) => [name, new Map(commits.map(({ id, offset }) => [id, offset]))]),
  )
  return before.some(({ name, commits }) =>
    commits.some(({ id, offset }) => (topics.get(name)?.get(id) ?? -1n) < offset),
  )
}

/** One request for each coordinator and kind of group. Every group gets an answer or a fault. */
async function askCoordinators<Kind, Answer extends { group: string; errorCode: number }>(
  groups: Group[],
  kindOf: (group: Group) => Kind,
  ask: (coordinator: Link, kind: Kind, groups: string[]) => Promise<Answer[] | Fault>,
  take: (group: Group, answer: Answer | Fault) => void,
): Promise<void> {
  const askOne = async (coordinator: Link | Fault, kind: Kind, asked: Group[]): Promise<void> => {
    const reply = coordinator instanceof Fault ? coordinator : await ask(coordinator, kind, names(asked))
    const answers = new Map(reply instanceof Fault ? [] : reply.map((answer) => [answer.group, answer]))
    for (const group of asked) {
      const answer = answers.get(group.name)
      if (answer) take(group, answer.errorCode ? faultOf(answer.errorCode, `group ${group.name}`) : answer)
      else take(group, reply instanceof Fault ? reply : unanswered(group))
    }
  }
  await Promise.all(
    [...Map.groupBy(groups, (group) => group.coordinator)].flatMap(([coordinator, its]) =>
      [...Map.groupBy(its, kindOf)].map(([kind, asked]) => askOne(coordinator, kind, asked)),
    ),
  )
}

function names(groups: Group[]): string[] {
  return groups.map((group) => group.name)
}

function unanswered(group: { name: string }): Fault {
  return faultOf(COORDINATOR_NOT_AVAILABLE, `group ${group.name}`)
}
