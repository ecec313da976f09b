import { type Curve, createCurve } from './curve.ts'
import { createLane, type Lane } from './lane.ts'
import { createMemory, type Log, type Memory, type Story } from './memory.ts'
import { createReader, createWriter, type Reader, type Writer } from './varints.ts'

/**
 * Format 1: the version, a JSON header with whatever is rare or irregular, and then every curve and lane as varints,
 * in the header's order.
 */
const VERSION = 1

interface Header {
  logs: { id: string; clockShiftMs: number; partitions: number[]; bases: [number, string][] }[]
  flows: { id: string; log: number; story: Story; lanes: number[]; extras: [number, Pick<Lane, 'spell' | 'stuck'>][] }[]
}

export function saveMemory(memory: Memory): Uint8Array {
  const logs = [...memory.logs.values()]
  const logIndexes = new Map(logs.map((log, index) => [log, index]))
  const header: Header = {
    logs: logs.map(({ id, clockShiftMs, curves, bases }) => ({
      id,
      clockShiftMs,
      partitions: filled(curves),
      bases: filled(bases).map((partition) => [partition, String(bases[partition])]),
    })),
    flows: [...memory.flows].map(([id, { log, story, lanes }]) => ({
      id,
      log: logIndexes.get(log) ?? 0,
      story,
      lanes: filled(lanes),
      extras: lanes.flatMap((lane, partition) =>
        lane?.spell || lane?.stuck ? [[partition, { spell: lane.spell, stuck: lane.stuck }]] : [],
      ),
    })),
  }
  const writer = createWriter()
  writer.number(VERSION)
  writer.text(JSON.stringify(header))
  for (const log of logs) for (const curve of log.curves) if (curve) writeCurve(writer, curve)
  for (const flow of memory.flows.values()) {
    for (const lane of flow.lanes) if (lane) writeLane(writer, lane, flow.story.seenAt)
  }
  return writer.finish()
}

/** Throws if the bytes are cut short or come from a later version. */
export function loadMemory(bytes: Uint8Array): Memory {
  const reader = createReader(bytes)
  const version = reader.number()
  if (version !== VERSION)
    throw new Error(`The engine's checkpoint has format ${version}; this Lagwise reads ${VERSION}`)
  const header: Header = JSON.parse(reader.text())
  const memory = createMemory()
  const logs = header.logs.map(({ id, clockShiftMs, partitions, bases }) => {
    const log: Log = { id, clockShiftMs, readers: 0, curves: [], bases: [] }
    for (const [partition, base] of bases) log.bases[partition] = BigInt(base)
    for (const partition of partitions) {
      const curve = readCurve(reader)
      log.curves[partition] = curve
      memory.curves++
      memory.lagging += Number(curve.lagging)
    }
    memory.logs.set(id, log)
    return log
  })
  for (const { id, log: logIndex, story, lanes: partitions, extras } of header.flows) {
    const log = logs[logIndex]
    if (!log) throw new Error(`The engine's checkpoint lacks the log of flow ${id}`)
    const lanes: (Lane | undefined)[] = []
    for (const partition of partitions) lanes[partition] = readLane(reader, story.seenAt)
    for (const [partition, extra] of extras) {
      // JSON writes -Infinity as null.
      if (extra.stuck?.arrival) extra.stuck.arrival.earliest ??= -Infinity
      Object.assign(lanes[partition] ?? {}, extra)
    }
    log.readers++
    memory.flows.set(id, { log, lanes, story })
  }
  return memory
}

function filled(slots: unknown[]): number[] {
  const indexes: number[] = []
  slots.forEach((slot, index) => {
    if (slot !== undefined) indexes.push(index)
  })
  return indexes
}

function milliseconds(seconds: number): number {
  return Math.round(seconds * 1000)
}

function writeCurve(writer: Writer, curve: Curve): void {
  const { points } = curve
  writer.number(milliseconds(curve.polledSince))
  writer.number(curve.slowest)
  writer.number(curve.thinAt)
  writer.number(Number(curve.lagging))
  writer.number(points.length / 2)
  for (let at = 0; at < points.length; at += 2) {
    writer.number(milliseconds(points[at] ?? 0) - milliseconds(points[at - 2] ?? curve.polledSince))
    writer.number((points[at + 1] ?? 0) - (points[at - 1] ?? 0))
  }
}

function readCurve(reader: Reader): Curve {
  let timeMs = reader.number()
  let count = 0
  const curve = createCurve(timeMs / 1000)
  curve.slowest = reader.number()
  curve.thinAt = reader.number()
  curve.lagging = reader.number() === 1
  for (let left = reader.number(); left > 0; left--) {
    timeMs += reader.number()
    count += reader.number()
    curve.points.push(timeMs / 1000, count)
  }
  return curve
}

const LANE_NUMBERS = [
  'count',
  'seconds',
  'olderCount',
  'olderSeconds',
  'commits',
  'commitSeconds',
  'commitSpread',
  'capacity',
] as const

function writeLane(writer: Writer, lane: Lane, seenAt: number): void {
  writer.number(lane.commit)
  writer.number(lane.end - lane.commit)
  writer.number(lane.endAtRest - lane.commit)
  writer.number(milliseconds(seenAt) - milliseconds(lane.seenAt))
  writer.number(milliseconds(seenAt) - milliseconds(lane.restedAt))
  writer.number(lane.rest)
  writer.number(Number(lane.lastWasLate))
  for (const name of LANE_NUMBERS) writer.number(lane[name])
}

function readLane(reader: Reader, seenAt: number): Lane {
  const commit = reader.number()
  const lane = createLane(commit, commit + reader.number(), seenAt)
  lane.endAtRest = commit + reader.number()
  lane.seenAt = (milliseconds(seenAt) - reader.number()) / 1000
  lane.restedAt = (milliseconds(seenAt) - reader.number()) / 1000
  lane.rest = reader.number() as Lane['rest']
  lane.lastWasLate = reader.number() === 1
  for (const name of LANE_NUMBERS) lane[name] = reader.number()
  return lane
}
