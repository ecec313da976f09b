const UNITS = [
  { name: 'd', seconds: 86_400, part: 'h', partSeconds: 3600 },
  { name: 'h', seconds: 3600, part: 'min', partSeconds: 60 },
  { name: 'min', seconds: 60, part: 's', partSeconds: 1 },
]

/** `0.4 s`, `45 s`, `4 min 10 s`, `25 min`, `3 h 5 min`, `12 d`. From ten of a unit on, the smaller unit is noise. */
export function formatSeconds(seconds: number): string {
  if (seconds < 0.95) return `${Math.max(0, Math.round(seconds * 10) / 10)} s`
  for (const unit of UNITS) {
    const parts = Math.round(seconds / unit.partSeconds)
    const partsPerUnit = unit.seconds / unit.partSeconds
    if (parts < partsPerUnit) continue
    const whole = Math.floor(parts / partsPerUnit)
    const rest = parts % partsPerUnit
    if (whole >= 10 || rest === 0) return `${formatCount(seconds / unit.seconds)} ${unit.name}`
    return `${whole} ${unit.name} ${rest} ${unit.part}`
  }
  return `${Math.round(seconds)} s`
}

/** `600,000`; with a noun, `1 message` or `2 messages`. */
export function formatCount(count: number, noun?: string): string {
  const whole = Math.round(count) || 0
  // Intl.NumberFormat would take longer than the rest of a reading.
  const digits = Math.abs(whole) < 1000 ? String(whole) : String(whole).replace(/\B(?=(\d{3})+$)/g, ',')
  return noun === undefined ? digits : `${digits} ${noun}${whole === 1 ? '' : 's'}`
}

/** `2,000/s`, `2.5/s`, `0.017/s`. A trickle never reads as zero. */
export function formatRate(perSecond: number): string {
  return `${Math.abs(perSecond) >= 10 ? formatCount(perSecond) : Number(perSecond.toPrecision(2))}/s`
}
