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
  critical: 'border-critical/25 bg-critical/8',
  warning: 'border-warning/25 bg-warning/8',
  good: 'border-good/25 bg-good/8',
  info: 'border-accent/25 bg-accent/8',
  unknown: 'border-dashed border-unknown/50 bg-unknown/8',
  neutral: 'border-line bg-sunken',
}
