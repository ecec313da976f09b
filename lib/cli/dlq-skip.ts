import { formatCount } from '../lag/words.ts'
import type { RecordView } from '../services/skips/records.ts'
import { theOneNamed } from './dlq-names.ts'
import { textOf } from './dlq-output.ts'
import { offer } from './job.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { type Column, EXIT, printJson, printTable, shortened, tell } from './terminal.ts'

interface FlowOptions extends RemoteOptions {
  source?: string
}

const RECORDS: Column<RecordView>[] = [
  { head: 'OFFSET', cell: (record) => record.offset, numeric: true },
  { head: 'SUSPECT', cell: (record) => shortened(record.suspect ?? '', 60) },
  { head: 'KEY', cell: (record) => shortened(textOf(record.key), 20) },
  { head: 'BODY', cell: (record) => shortened(textOf(record.body), 80) },
]

async function findFlow(remote: Remote, nameOrId: string, { source }: FlowOptions): Promise<string> {
  const { items } = await remote.list('GET /flows', { source })
  return theOneNamed(nameOrId, items, { noun: 'flow', listedBy: 'lag', narrowedBy: '--source' }).id
}

export async function showRecords(
  flow: string,
  partition: number,
  options: FlowOptions & { limit: number },
): Promise<number> {
  const remote = new Remote(options)
  const id = await findFlow(remote, flow, options)
  // All that a skip can reach are read, since the culprit may stand far behind the commit.
  const records = await remote.call('GET /flows/{id}/partitions/{partition}/records', { id, partition })
  const { committed, members, items, damage } = records
  const shown = items.filter(({ suspect }, at) => at < options.limit || suspect)
  if (options.json) printJson({ ...records, items: shown })
  else if (shown.length > 0) printTable(RECORDS, shown)
  const suspects = items.filter(({ suspect }) => suspect)
  const read = `${formatCount(items.length, 'record')} read, ${formatCount(suspects.length)} suspect`
  tell(`The commit is at ${committed}, and the group has ${formatCount(members, 'member')}. ${read}.`)
  if (damage) tell(damage)
  if (items.length > 0)
    tell(`To preview a skip: lagwise partition skip ${id} ${partition} --through ${suspects[0]?.offset ?? 'OFFSET'}`)
  return EXIT.done
}

export async function skip(
  flow: string,
  partition: number,
  options: FlowOptions & { through: string; dlq?: string; archive?: boolean; wait?: number; yes?: boolean },
): Promise<number> {
  const remote = new Remote(options)
  const { through, archive, wait: waitSeconds } = options
  const input = {
    id: await findFlow(remote, flow, options),
    partition,
    through,
    dlq: archive ? null : options.dlq,
    waitSeconds,
  }
  return offer(remote, await remote.call('POST /flows/{id}/skips', input), options)
}
