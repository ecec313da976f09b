export type Tone = 'critical' | 'warning' | 'good' | 'info' | 'unknown' | 'neutral'

export const TONE_TEXT: Record<Tone, string> = {
  critical: 'text-critical',
  warning: 'text-warning',
  good: 'text-good',
  info: 'text-accent',
  unknown: 'text-unknown',
  neutral: 'text-muted',
}

export const TONE_TINT: Record<Tone, string> = {
  critical: 'tint-(--critical)',
  warning: 'tint-(--series-2)',
  good: 'tint-(--good)',
  info: 'tint-(--accent)',
  unknown: 'tint-(--unknown) border-dashed',
  neutral: 'border-line bg-sunken',
}
