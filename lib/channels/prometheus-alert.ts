import type { Notice } from '../alerts/notice.ts'
import { clip, linesOf, linkTo } from './text.ts'

/** An alert as Prometheus and Alertmanager know it. */
export interface PrometheusAlert {
  labels: Record<string, string>
  annotations: Record<string, string>
  startsAt: string
  endsAt: string
  generatorURL: string
}

/** `firingEndsAt` is its end while it has none. Whatever moves is an annotation, since labels are its identity. */
export function prometheusAlert(notice: Notice, publicUrl: string, firingEndsAt: string): PrometheusAlert {
  const { story, labels, event, atMs } = notice
  const resolved = event === 'resolved'
  return {
    labels,
    annotations: {
      summary: clip(story.title, 1000),
      description: linesOf(notice).join('\n'),
      kind: story.kind,
      ...(story.subject.type !== 'source' && { [`${story.subject.type}_id`]: story.subject.id }),
      ...(story.diagnosis && { diagnosis: story.diagnosis.code }),
      ...(story.breachAtMs && { breach_at: new Date(story.breachAtMs).toISOString() }),
      ...(story.runbook && { runbook_url: story.runbook }),
    },
    // Alertmanager refuses an alert that ends before it starts, which a clock set back would give.
    startsAt: new Date(Math.min(story.sinceMs, atMs)).toISOString(),
    endsAt: resolved ? new Date(atMs).toISOString() : firingEndsAt,
    generatorURL: linkTo(notice, publicUrl),
  }
}
