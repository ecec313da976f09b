import { clip } from '../../channels/text.ts'
import { formatCount, formatSeconds } from '../../lag/words.ts'
import type { IncidentView } from './view.ts'
import { overSlaInWords } from './words.ts'

const LINE_LENGTH = 1000

// Markup, and what a tracker or a chat would make into a link, a mention or an emoji.
const LIVE = /[\\`*_~[\]<>&|#@$]|:\S|www\./i

/** Each word that could be more than text goes in a code span, where nothing is. A backslash stops no mention. */
export function asText(text: string): string {
  return clip(text, LINE_LENGTH).replace(/\S+/g, (word) => {
    if (!LIVE.test(word)) return word
    const longest = Math.max(0, ...(word.match(/`+/g) ?? []).map((run) => run.length))
    const [fence, pad] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : '']
    return `${fence}${pad}${word}${pad}${fence}`
  })
}

function clock(at: string): string {
  return `${at.slice(0, 10)} ${at.slice(11, 19)}`
}

/** No line begins with text from outside, so none can open a block. */
export function markdownOf(incident: Omit<IncidentView, 'markdown'>, publicUrl: string): string {
  const { id, title, since, resolvedAt, seconds, slaSeconds, overSla, peak, acknowledged, events, omissions } = incident
  const over = overSla && overSlaInWords(overSla)
  const known = (value: number | null, format: (value: number) => string): string =>
    value === null ? 'unknown' : format(value)
  const facts = {
    Severity: incident.severity,
    Began: `${clock(since)} UTC`,
    Ended: resolvedAt
      ? `${clock(resolvedAt)} UTC, after ${formatSeconds(seconds)}`
      : `not yet, after ${formatSeconds(seconds)}`,
    [`Over the SLA of ${formatSeconds(slaSeconds ?? 0)}`]:
      over && [over.figure, over.caveat].filter(Boolean).join('. '),
    'Longest wait seen': peak && known(peak.waitingSeconds, formatSeconds),
    'Largest backlog seen': peak && known(peak.backlog, formatCount),
    Diagnosis: incident.cause && asText(incident.cause),
    Acknowledged: acknowledged && `${clock(acknowledged.at)} UTC, by ${asText(acknowledged.by)}`,
    Source: asText(incident.source),
    Rule: incident.rule && asText(incident.rule),
    Owner: incident.owner && asText(incident.owner),
    'In Lagwise': `<${publicUrl}/incidents/${id}>`,
  }
  return [
    `## Incident: ${asText(title)}`,
    '',
    ...Object.entries(facts).flatMap(([label, value]) => (value ? `- **${label}:** ${value}` : [])),
    '',
    '### Timeline (UTC)',
    '',
    ...events.map(
      ({ at, summary, detail }) => `- **${clock(at)}** ${asText(detail ? `${summary}. ${detail}` : summary)}`,
    ),
    ...omissions.flatMap((sentence) => ['', sentence]),
    '',
  ].join('\n')
}
