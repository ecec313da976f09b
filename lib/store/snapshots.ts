import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { insertRows } from './database/bulk.ts'
import { query } from './database/direct.ts'
import { revokeLease } from './leases.ts'
import type { DlqEntry, FlowEntry, SnapshotHead } from './snapshot.ts'
import { DetailPacker, type FlowDetail, unpackDetails } from './snapshot-body.ts'
import type { Db, Store } from './store.ts'

export interface Snapshot {
  head: SnapshotHead
  flow(id: string): FlowEntry | undefined
  detail(flow: FlowEntry): FlowDetail
  /** Where this is one actor's part of a snapshot, all of it. */
  whole?: Snapshot
}

/** Each source's last poll, read again only when its version has changed. */
export interface Snapshots {
  all(): Promise<Snapshot[]>
  of(source: string): Promise<Snapshot | null>
  findFlow(id: string): Promise<{ snapshot: Snapshot; flow: FlowEntry } | null>
  findDlq(id: string): Promise<{ snapshot: Snapshot; dlq: DlqEntry } | null>
}

export function createSnapshots({ db }: Pick<Store, 'db'>): Snapshots {
  let cache = new Map<string, { version: number; snapshot: Promise<Snapshot | null> }>()

  async function current(): Promise<typeof cache> {
    const rows = await db.snapshot.findMany({ select: { source: true, version: true }, orderBy: { source: 'asc' } })
    cache = new Map(
      rows.map(({ source, version }) => {
        const held = cache.get(source)
        if (held?.version === version) return [source, held]
        const snapshot = readSnapshot(db, source)
        snapshot.catch(() => cache.delete(source))
        return [source, { version, snapshot }]
      }),
    )
    return cache
  }

  async function all(): Promise<Snapshot[]> {
    const snapshots = await Promise.all([...(await current()).values()].map(({ snapshot }) => snapshot))
    return snapshots.filter((snapshot) => snapshot !== null)
  }

  return {
    all,
    of: async (source) => (await current()).get(source)?.snapshot ?? null,
    async findFlow(id) {
      for (const snapshot of await all()) {
        const flow = snapshot.flow(id)
        if (flow) return { snapshot, flow }
      }
      return null
    },
    async findDlq(id) {
      for (const snapshot of await all()) {
        const dlq = snapshot.head.dlqs.find((entry) => entry.id === id)
        if (dlq) return { snapshot, dlq }
      }
      return null
    },
  }
}

export async function readSnapshot(db: Db, source: string): Promise<Snapshot | null> {
  const [row] = await query<{ head: Buffer; body: Buffer }>(
    db,
    'SELECT "head", "body" FROM "Snapshot" WHERE "source" = ?',
    [source],
  )
  if (!row) return null
  const head: SnapshotHead = JSON.parse(zstdDecompressSync(row.head).toString())
  const indexes = new Map(head.flows.map((flow, index) => [flow.id, index]))
  const detailAt = unpackDetails(row.body)
  return {
    head,
    flow: (id) => head.flows[indexes.get(id) ?? -1],
    detail(flow) {
      const index = indexes.get(flow.id) ?? -1
      return detailAt(head.flows[index]?.place ?? index)
    },
  }
}

/**
 * Packs now and writes later, so that the transaction stays short. Without a `body`, as after a blind poll, the last
 * one stays.
 */
export function packSnapshot(head: SnapshotHead, body: Uint8Array | null): (tx: Db) => Promise<void> {
  const row = {
    source: head.source,
    version: head.lastPoll.atMs,
    head: zstdCompressSync(JSON.stringify(head)),
    body: body ?? new DetailPacker().finish(),
  }
  const changes = ['version', 'head', ...(body ? ['body'] : [])].map((column) => `"${column}" = excluded."${column}"`)
  return (tx) => insertRows(tx, 'Snapshot', [row], `ON CONFLICT ("source") DO UPDATE SET ${changes.join(', ')}`)
}

export interface FinishedPoll {
  source: string
  atMs: number
  durationMs: number
}

export async function writeFinishedPoll(tx: Db, poll: FinishedPoll): Promise<void> {
  await tx.finishedPoll.upsert({ where: { source: poll.source }, create: poll, update: poll })
}

/** By source, blind or not. */
export async function readFinishedPolls(db: Db): Promise<Map<string, FinishedPoll>> {
  return new Map((await db.finishedPoll.findMany()).map((poll) => [poll.source, poll]))
}

export function writeCheckpoint(tx: Db, source: string, memory: Uint8Array): Promise<void> {
  return insertRows(
    tx,
    'Checkpoint',
    [{ source, memory }],
    'ON CONFLICT ("source") DO UPDATE SET "memory" = excluded."memory"',
  )
}

export async function readCheckpoint(db: Db, source: string): Promise<Uint8Array | null> {
  const [row] = await query<{ memory: Buffer }>(db, 'SELECT "memory" FROM "Checkpoint" WHERE "source" = ?', [source])
  return row?.memory ?? null
}

export function pollLeaseName(source: string): string {
  return `poll:${source}`
}

/** Its history stays until it ages out, so a source that is added again under the same name has it back. */
export async function forgetSource(tx: Db, source: string): Promise<void> {
  await revokeLease(tx, pollLeaseName(source))
  await tx.snapshot.deleteMany({ where: { source } })
  await tx.checkpoint.deleteMany({ where: { source } })
  await tx.finishedPoll.deleteMany({ where: { source } })
}
