import type { Db } from './store.ts'

export async function retiredFlowIds(db: Db, source?: string): Promise<Set<string>> {
  const rows = await db.retiredFlow.findMany({ where: { source }, select: { flowId: true } })
  return new Set(rows.map((row) => row.flowId))
}

export async function writeRetired(
  tx: Db,
  flow: { flowId: string; source: string; atMs: number; actor: string },
): Promise<void> {
  await tx.retiredFlow.upsert({ where: { flowId: flow.flowId }, create: flow, update: {} })
}

export async function restoreFlows(tx: Db, flowIds: string[]): Promise<void> {
  if (flowIds.length) await tx.retiredFlow.deleteMany({ where: { flowId: { in: flowIds } } })
}
