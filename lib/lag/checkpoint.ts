import { PbfReader, PbfWriter } from 'pbf'
import { type Curve, createCurve } from './curve.ts'
import { createLane, type Lane } from './lane.ts'
import { createMemory, type Log, type Memory, type Story } from './memory.ts'

/**
 * Format 1: the version, a JSON header with whatever is rare or irregular, and then every curve and lane in binary, in
 * the header's order.
 */
const VERSION = 1

type Extras = Pick<Lane, 'spell' | 'stuck' | 'nap'>

interface Header {
  logs: { id: string; clockShiftMs: number; partitions: number[]; bases: [number, string][] }[]
  flows: { id: string; log: number; story: Story; lanes: number[]; extras: [number, Extras][] }[]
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
      extras: extrasOf(lanes),
    })),
  }
  const out = new PbfWriter()
  out.writeVarint(VERSION)
  out.writeBytes(new TextEncoder().encode(JSON.stringify(header)))
  for (const log of logs) for (const curve of log.curves) if (curve) writeCurve(out, curve)
  for (const { lanes, story } of memory.flows.values()) {
    for (const lane of lanes) if (lane) writeLane(out, lane, story.seenAt)
  }
  return out.finish()
}

/** Throws if the bytes are cut short or come from a later version. */
export function loadMemory(bytes: Uint8Array): Memory {
  const input = new PbfReader(bytes)
  const version = input.readVarint()
  if (version !== VERSION)
    throw new Error(`The engine's checkpoint has format ${version}; this Lagwise reads ${VERSION}`)
  const header: Header = JSON.parse(input.readString())
  const memory = createMemory()
  const logs = header.logs.map((saved) => readLog(input, saved, memory))
  for (const { id, log: logIndex, story, lanes: partitions, extras } of header.flows) {
    const log = logs[logIndex]
    if (!log) throw new Error(`The engine's checkpoint lacks the log of flow ${id}`)
    const lanes: (Lane | undefined)[] = []
    for (const partition of partitions) lanes[partition] = readLane(input, story.seenAt)
    for (const [partition, extra] of extras) {
      // JSON writes -Infinity as null.
      if (extra.stuck?.arrival) extra.stuck.arrival.earliest ??= -Infinity
      Object.assign(lanes[partition] ?? {}, extra)
    }
    log.readers++
    memory.flows.set(id, { log, lanes, story })
  }
  if (input.pos !== bytes.length) throw new Error("The engine's checkpoint is damaged")
  return memory
}

function filled(slots: unknown[]): number[] {
  const indexes: number[] = []
  for (let index = 0; index < slots.length; index++) if (slots[index] !== undefined) indexes.push(index)
  return indexes
}

function extrasOf(lanes: (Lane | undefined)[]): [number, Extras][] {
  const extras: [number, Extras][] = []
  lanes.forEach((lane, partition) => {
    if (lane?.spell || lane?.stuck || lane?.nap) {
      extras.push([partition, { spell: lane.spell, stuck: lane.stuck, nap: lane.nap }])
    }
  })
  return extras
}

function readLog(input: PbfReader, saved: Header['logs'][number], memory: Memory): Log {
  const log: Log = { id: saved.id, readers: 0, clockShiftMs: saved.clockShiftMs, curves: [], bases: [] }
  for (const [partition, base] of saved.bases) log.bases[partition] = BigInt(base)
  for (const partition of saved.partitions) {
    const curve = readCurve(input)
    log.curves[partition] = curve
    memory.curves++
    memory.lagging += Number(curve.lagging)
  }
  memory.logs.set(log.id, log)
  return log
}

function milliseconds(seconds: number): number {
  return Math.round(seconds * 1000)
}

function writeCurve(out: PbfWriter, curve: Curve): void {
  const { points } = curve
  out.writeDouble(curve.polledSince)
  out.writeDouble(curve.slowest)
  out.writeVarint(curve.thinAt)
  out.writeBoolean(curve.lagging)
  out.writeVarint(points.length / 2)
  let lastMs = 0
  let lastCount = 0
  for (let at = 0; at < points.length; at += 2) {
    const timeMs = milliseconds(points[at] ?? 0)
    const count = points[at + 1] ?? 0
    out.writeSVarint(timeMs - lastMs)
    out.writeSVarint(count - lastCount)
    lastMs = timeMs
    lastCount = count
  }
}

function readCurve(input: PbfReader): Curve {
  const curve = createCurve(input.readDouble())
  curve.slowest = input.readDouble()
  curve.thinAt = input.readVarint()
  curve.lagging = input.readBoolean()
  let timeMs = 0
  let count = 0
  for (let left = input.readVarint(); left > 0 && input.pos < input.length; left--) {
    timeMs += input.readSVarint()
    count += input.readSVarint()
    curve.points.push(timeMs / 1000, count)
  }
  return curve
}

function writeLane(out: PbfWriter, lane: Lane, seenAt: number): void {
  out.writeDouble(lane.commit)
  out.writeSVarint(lane.end - lane.commit)
  out.writeSVarint(lane.endAtRest - lane.commit)
  out.writeSVarint(milliseconds(seenAt) - milliseconds(lane.seenAt))
  out.writeSVarint(milliseconds(seenAt) - milliseconds(lane.restedAt))
  out.writeVarint(lane.rest)
  out.writeBoolean(lane.lastWasLate)
  out.writeVarint(lane.commits)
  out.writeVarint(lane.count)
  out.writeVarint(lane.olderCount)
  out.writeDouble(lane.seconds)
  out.writeDouble(lane.olderSeconds)
  out.writeDouble(lane.commitSeconds)
  out.writeDouble(lane.commitSpread)
  out.writeDouble(lane.capacity)
}

function readLane(input: PbfReader, seenAt: number): Lane {
  const commit = input.readDouble()
  const lane = createLane(commit, commit + input.readSVarint(), seenAt)
  lane.endAtRest = commit + input.readSVarint()
  lane.seenAt = (milliseconds(seenAt) - input.readSVarint()) / 1000
  lane.restedAt = (milliseconds(seenAt) - input.readSVarint()) / 1000
  lane.rest = input.readVarint() as Lane['rest']
  lane.lastWasLate = input.readBoolean()
  lane.commits = input.readVarint()
  lane.count = input.readVarint()
  lane.olderCount = input.readVarint()
  lane.seconds = input.readDouble()
  lane.olderSeconds = input.readDouble()
  lane.commitSeconds = input.readDouble()
  lane.commitSpread = input.readDouble()
  lane.capacity = input.readDouble()
  return lane
}
