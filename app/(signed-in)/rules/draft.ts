import { filledIn } from '@/app/data/typed.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import type { FlowPattern } from '@/lib/config/pattern.ts'
import type { QuietWindow, Route, Rule } from '@/lib/config/rule.ts'

export type TextName = keyof typeof BLANK

const BLANK = {
  name: '',
  sla: '',
  owner: '',
  runbook: '',
  labels: '',
  silentAfter: '',
  reviewWithin: '',
  processingTime: '',
  downstreamLimit: '',
  utilisation: '',
}

/** A rule as its form holds it, which need not be a valid one. */
export interface Draft extends Record<TextName, string> {
  match: FlowPattern
  notify: Route | null
  shadow: boolean
  commitsLastOffset: boolean
  quiet: QuietWindow[]
}

export function draftFor(match: FlowPattern): Draft {
  const name = (match.group || match.queue || '').replace(/[^\p{L}\p{N} ._-]+/gu, '-').replace(/^[ ._-]+/, '')
  return {
    ...BLANK,
    name: name.slice(0, 100),
    sla: '5m',
    match,
    notify: null,
    shadow: false,
    commitsLastOffset: false,
    quiet: [],
  }
}

export function draftOf(rule: Rule): Draft {
  const { match, notify, shadow = false, commitsLastOffset = false, quiet = [], labels = {} } = rule
  const texts = Object.keys(BLANK).map((name) => [name, String(rule[name as TextName] ?? '')])
  const lines = Object.entries(labels).map((label) => label.join('='))
  const unset = Array.isArray(notify) && notify.length === 0
  return {
    ...Object.fromEntries(texts),
    labels: lines.join('\n'),
    match,
    notify: unset ? null : notify,
    shadow,
    commitsLastOffset,
    quiet,
  }
}

export function ruleOf({
  match,
  notify,
  shadow,
  commitsLastOffset,
  quiet,
  ...texts
}: Draft): RouteInput<'POST /rules'> {
  const { name = '', sla = '', labels, downstreamLimit, utilisation, ...rest } = filledIn(texts)
  return {
    name,
    match: filledIn(match),
    sla,
    notify: notify ?? [],
    ...rest,
    labels: labels === undefined ? undefined : Object.fromEntries(labels.split(/\s*\n\s*/).map(labelOf)),
    downstreamLimit: downstreamLimit === undefined ? undefined : Number(downstreamLimit),
    utilisation: utilisation === undefined ? undefined : Number(utilisation),
    shadow: shadow || undefined,
    commitsLastOffset: commitsLastOffset || undefined,
    quiet: quiet.length > 0 ? quiet : undefined,
  }
}

function labelOf(line: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^([^=:]*)[=:]?(.*)$/.exec(line) ?? []
  return [name.trim(), value.trim()]
}
