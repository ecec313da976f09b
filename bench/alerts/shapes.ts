import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Random } from './random.ts'

/** Arrival counts in equal bins. It repeats when it runs out. */
export interface Shape {
  name: string
  binSeconds: number
  counts: number[]
}

/** Reads every CSV file in a folder: either `time,count` rows, or one row for each request, starting with its time. */
export function readTraces(folder: string): Shape[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.csv'))
  if (names.length === 0) throw new Error(`${folder} holds no .csv file`)
  return names.sort().map((name) => {
    const [header = '', ...lines] = readFileSync(join(folder, name), 'utf8').trim().split(/\r?\n/)
    const rows = lines.map((line) => line.split(','))
    const seconds = rows.map(([time]) => Date.parse(`${time}Z`) / 1000)
    const [first = 0, second = 0] = seconds
    if (header.split(',').length === 2) {
      return { name, binSeconds: second - first, counts: rows.map(([, count]) => Number(count)) }
    }
    const counts = Array<number>(Math.ceil((seconds.at(-1) ?? 0) - first) + 1).fill(0)
    for (const time of seconds) counts[Math.floor(time - first)] = (counts[Math.floor(time - first)] ?? 0) + 1
    return { name, binSeconds: 1, counts }
  })
}

export function syntheticShapes(random: Random): Shape[] {
  const shape = (name: string, binSeconds: number, countAt: (bin: number) => number): Shape => ({
    name,
    binSeconds,
    counts: Array.from({ length: 2880 }, (_, bin) => countAt(bin)),
  })
  let level = 0
  const wander = (): number => {
    level = 0.9 * level + 0.15 * random.normal()
    return Math.exp(level)
  }
  return [
    shape('steady', 60, () => 1),
    shape('daily', 60, (bin) => 1 + 0.7 * Math.sin((2 * Math.PI * bin) / 1440)),
    shape('wandering', 60, wander),
    shape('spiky', 300, () => wander() * (random.chance(0.02) ? random.between(2, 6) : 1)),
    shape('bursty', 10, () => (random.chance(0.4) ? random.between(0.5, 4) : 0)),
    shape('mostly idle', 300, () => (random.chance(0.25) ? random.between(1, 3) : 0)),
  ]
}

/** A stretch of a shape, as a rate for each second with a mean of 1. */
export function cutShape(shape: Shape, seconds: number, random: Random): Float64Array {
  const { counts, binSeconds } = shape
  const firstBin = Math.floor(random.next() * counts.length)
  const levels = new Float64Array(seconds)
  let sum = 0
  for (let second = 0; second < seconds; second++) {
    const level = counts[(firstBin + Math.floor(second / binSeconds)) % counts.length] ?? 0
    levels[second] = level
    sum += level
  }
  return sum > 0 ? levels.map((level) => (level * seconds) / sum) : cutShape(shape, seconds, random)
}
