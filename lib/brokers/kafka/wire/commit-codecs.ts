import { type API, createAPI, type Reader, Writer } from '@platformatic/kafka'
import { ByteReader } from './bytes.ts'

export interface Commit {
  id: number
  /** -1 when there is none. */
  offset: bigint
  /** A share group's own count of what is left; -1 when it is not given. */
  lag: number
  errorCode: number
}

export interface GroupCommits {
  group: string
  errorCode: number
  topics: { name: string; commits: Commit[] }[]
}

/** Asks for every topic of each group. */
function appendGroups(groups: string[]): Writer {
  return Writer.create().appendArray(groups, (writer, group) => writer.appendString(group).appendUnsignedVarInt(0))
}

function readStructs<Item>(reader: ByteReader, readItem: () => Item): Item[] {
  const items: Item[] = []
  for (let count = reader.compactLength(); count > 0; count--) {
    items.push(readItem())
    reader.skipTags()
  }
  return items
}

/** The second argument makes a commit that is inside an open transaction an error, instead of giving the one before. */
export const offsetFetchV8 = createAPI<[string[], boolean], GroupCommits[]>(
  9,
  8,
  (groups: string[], requireStable: boolean): Writer =>
    appendGroups(groups).appendBoolean(requireStable).appendTaggedFields(),
  (_id: number, _key: number, _version: number, reply: Reader): GroupCommits[] => {
    const reader = ByteReader.ofReply(reply)
    const readCommit = (): Commit => {
      const id = reader.int32()
      const offset = reader.int64()
      reader.skip(4) // leader epoch
      reader.skip(Math.max(0, reader.compactLength())) // metadata
      return { id, offset, lag: -1, errorCode: reader.int16() }
    }
    reader.skip(4) // throttle time
    return readStructs(reader, () => ({
      group: reader.compactString(),
      topics: readStructs(reader, () => ({ name: reader.compactString(), commits: readStructs(reader, readCommit) })),
      errorCode: reader.int16(),
    }))
  },
)

function describeShareGroupOffsets(version: number): API<[string[], boolean], GroupCommits[]> {
  const parse = (_id: number, _key: number, _version: number, reply: Reader): GroupCommits[] => {
    const reader = ByteReader.ofReply(reply)
    const readError = (): number => {
      const errorCode = reader.int16()
      reader.compactString()
      return errorCode
    }
    const readCommit = (): Commit => {
      const id = reader.int32()
      const offset = reader.int64()
      reader.skip(4) // leader epoch
      return { id, offset, lag: version >= 1 ? Number(reader.int64()) : -1, errorCode: readError() }
    }
    const readTopic = (): GroupCommits['topics'][number] => {
      const name = reader.compactString()
      reader.skip(16) // topic id
      return { name, commits: readStructs(reader, readCommit) }
    }
    reader.skip(4) // throttle time
    return readStructs(reader, () => ({
      group: reader.compactString(),
      topics: readStructs(reader, readTopic),
      errorCode: readError(),
    }))
  }
  return createAPI(90, version, (groups: string[]): Writer => appendGroups(groups).appendTaggedFields(), parse)
}

/** Version 1, from Kafka 4.2, adds the lag. */
export const shareOffsets = [describeShareGroupOffsets(1), describeShareGroupOffsets(0)]
