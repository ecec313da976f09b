/** A rate over a sliding window, in four numbers: two buckets, of which the newer is still filling. */
export interface Meter {
  count: number
  seconds: number
  olderCount: number
  olderSeconds: number
}

export function createMeter(): Meter {
  return { count: 0, seconds: 0, olderCount: 0, olderSeconds: 0 }
}

export function clearMeter(meter: Meter): void {
  meter.count = meter.seconds = meter.olderCount = meter.olderSeconds = 0
}

/** Intervals are added whole, so the rate covers between half a window and a window and an interval. */
export function addToMeter(meter: Meter, count: number, seconds: number, window: number): void {
  if (meter.seconds >= window / 2) {
    meter.olderCount = meter.count
    meter.olderSeconds = meter.seconds
    meter.count = meter.seconds = 0
  }
  meter.count += count
  meter.seconds += seconds
}

export function meterSeconds(meter: Meter): number {
  return meter.seconds + meter.olderSeconds
}

export function meterCount(meter: Meter): number {
  return meter.count + meter.olderCount
}

/** NaN while it is empty. */
export function meterRate(meter: Meter): number {
  return meterCount(meter) / meterSeconds(meter)
}
