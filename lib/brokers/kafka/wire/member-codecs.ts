import { createAPI, type Reader, Writer } from '@platformatic/kafka'
import { ByteReader } from './bytes.ts'

export interface GroupMember {
  id: string
  clientId: string
  host: string
  /** Null when the coordinator does not say, as during a classic group's rebalance. */
  subscribed: string[] | null
  assigned: Map<string, number[]>
}

export interface DescribedGroup {
  group: string
  errorCode: number
  state: string
  members: GroupMember[]
}

/** A classic member's subscription and assignment are its client's own bytes, so either may be empty or foreign. */
export function readClassicMember(metadata: Buffer, assignment: Buffer): Pick<GroupMember, 'subscribed' | 'assigned'> {
  const readList = <Item>(reader: ByteReader, readItem: () => Item): Item[] => {
    const items: Item[] = []
    for (let count = reader.int32(); count > 0; count--) items.push(readItem())
    return items
  }
  const readVersioned = <Item>(bytes: Buffer, readItem: (reader: ByteReader) => Item): Item[] | null => {
    const reader = new ByteReader(bytes)
    try {
      reader.int16()
      return readList(reader, () => readItem(reader))
    } catch {
      return null
    }
  }
  return {
    subscribed: readVersioned(metadata, (reader) => reader.string()),
    assigned: new Map(
      readVersioned(assignment, (reader): [string, number[]] => [
        reader.string(),
        readList(reader, () => reader.int32()),
      ]),
    ),
  }
}

function describeRequest(groups: string[]): Writer {
  const includeAuthorizedOperations = false
  return Writer.create()
    .appendArray(groups, (writer, group) => writer.appendString(group), true, false)
    .appendBoolean(includeAuthorizedOperations)
    .appendTaggedFields()
}

function readStrings(reader: Reader): string[] {
  return reader.readArray(() => reader.readString(), true, false)
}

function readPartitions(reader: Reader): number[] {
  return reader.readArray(() => reader.readInt32(), true, false)
}

/** The frame that share and streams groups have in common. */
function readGroups(reader: Reader, readMembers: () => GroupMember[]): DescribedGroup[] {
  reader.skip(4) // throttle time
  return reader.readArray(() => {
    const errorCode = reader.readInt16()
    reader.readString() // error message
    const [group, state] = [reader.readString(), reader.readString()]
    reader.skip(8) // group and assignment epochs
    const members = readMembers()
    reader.skip(4) // authorized operations
    return { group, errorCode, state, members }
  })
}

export const shareGroupDescribeV1 = createAPI<[string[]], DescribedGroup[]>(
  77,
  1,
  describeRequest,
  (_id: number, _key: number, _version: number, reader: Reader): DescribedGroup[] =>
    readGroups(reader, () => {
      reader.readString() // assignor
      return reader.readArray(() => {
        const id = reader.readString()
        reader.readString() // rack
        reader.skip(4) // epoch
        const [clientId, host, subscribed] = [reader.readString(), reader.readString(), readStrings(reader)]
        const assigned = reader.readMap(() => [reader.skip(16).readString(), readPartitions(reader)])
        reader.readTaggedFields()
        return { id, clientId, host, subscribed, assigned }
      })
    }),
)

export const streamsGroupDescribeV0 = createAPI<[string[]], DescribedGroup[]>(
  89,
  0,
  describeRequest,
  (_id: number, _key: number, _version: number, reader: Reader): DescribedGroup[] =>
    readGroups(reader, () => {
      const sources = reader.readNullableStruct(() => readTopology(reader)) ?? new Map<string, string[]>()
      return reader.readArray(() => readStreamsMember(reader, sources))
    }),
)

function skipPairs(reader: Reader): void {
  reader.readArray(() => [reader.readString(), reader.readString()])
}

/** The topics that each subtopology reads. */
function readTopology(reader: Reader): Map<string, string[]> {
  const readTopicNames = (): string[] =>
    reader.readArray(() => {
      const name = reader.readString()
      skipPairs(reader.skip(6)) // partition count, replication factor and configs
      return name
    })
  reader.skip(4) // epoch
  const sources = reader.readMap((): [string, string[]] => {
    const [id, topics] = [reader.readString(), readStrings(reader)]
    readStrings(reader) // repartition sinks
    readTopicNames() // changelogs
    return [id, [...topics, ...readTopicNames()]]
  })
  reader.readTaggedFields()
  return sources
}

function readStreamsMember(reader: Reader, sources: Map<string, string[]>): GroupMember {
  const readTasks = (): Map<string, number[]> => reader.readMap(() => [reader.readString(), readPartitions(reader)])
  const readActiveTasks = (): Map<string, number[]> => {
    const active = readTasks()
    readTasks() // standby
    readTasks() // warm-up
    reader.readTaggedFields()
    return active
  }
  const skipTaskOffsets = (): unknown => reader.readArray(() => [reader.readString(), reader.skip(12)])

  const id = reader.readString()
  reader.skip(4).readString() // epoch and instance
  reader.readString() // rack
  const [clientId, host] = [reader.readString(), reader.readString()]
  reader.skip(4).readString() // topology epoch and process
  reader.readNullableStruct(() => [reader.readString(), reader.skip(2).readTaggedFields()]) // endpoint
  skipPairs(reader) // client tags
  skipTaskOffsets()
  skipTaskOffsets()
  const tasks = readActiveTasks()
  readActiveTasks() // the target assignment
  reader.skip(1) // whether it speaks the classic protocol

  const assigned = new Map<string, number[]>()
  for (const [subtopology, partitions] of tasks) {
    for (const topic of sources.get(subtopology) ?? []) assigned.set(topic, partitions)
  }
  return { id, clientId, host, subscribed: [...sources.values()].flat(), assigned }
}
