'use client'

import { clsx } from 'clsx'
import { diffLines } from 'diff'
import type { ReactNode } from 'react'
import { ErrorBox } from '@/app/components/notice.tsx'
import { useRoute } from '@/app/data/live.ts'
import type { RouteOutput } from '@/lib/api/published.ts'

const CONTEXT_LINES = 2
/** Past this, working out the smallest difference would hang the page, and tell nobody more than "all of it". */
const MOST_CHANGED_LINES = 1000

interface Line {
  sign: '+' | '-' | ' '
  text: string
}

type Version = RouteOutput<'GET /jobs/{id}/edit'>['before']

function changes(before: string, after: string): Line[] {
  const parts = diffLines(`${before}\n`, `${after}\n`, { maxEditLength: MOST_CHANGED_LINES }) ?? [
    { removed: true, added: false, value: `${before}\n` },
    { removed: false, added: true, value: `${after}\n` },
  ]
  return parts.flatMap(({ added, removed, value }) =>
    value
      .split('\n')
      .slice(0, -1)
      .map((text): Line => ({ sign: added ? '+' : removed ? '-' : ' ', text })),
  )
}

function nearChanges(lines: Line[], context: number): Line[] {
  return lines.filter((_, at) =>
    lines.slice(Math.max(0, at - context), at + context + 1).some(({ sign }) => sign !== ' '),
  )
}

/** Neighbours with the same sign share an element, so that rewriting a long body does not make one for each line. */
function runsOf(lines: Line[]): Line[] {
  const runs: Line[] = []
  for (const { sign, text } of lines) {
    const last = runs.at(-1)
    if (last?.sign === sign) last.text += `\n${sign} ${text}`
    else runs.push({ sign, text })
  }
  return runs
}

function headerLines({ headers }: Version): string {
  return headers.map(({ name, value }) => `${name}: ${value.text}`).join('\n')
}

export function EditDiff({ jobId }: { jobId: string }): ReactNode {
  const { data, error } = useRoute('GET /jobs/{id}/edit', { id: jobId }, { everyMs: false })
  if (!data) return <ErrorBox error={error} />
  const { before, after } = data
  return (
    <>
      <Lines
        title="Changes to the body"
        lines={nearChanges(changes(before.body.text, after.body.text), CONTEXT_LINES)}
      />
      <Lines title="Changes to the headers" lines={nearChanges(changes(headerLines(before), headerLines(after)), 0)} />
    </>
  )
}

function Lines({ title, lines }: { title: string; lines: Line[] }): ReactNode {
  if (lines.length === 0) return null
  return (
    <figure aria-label={title} className="overflow-clip rounded-md border">
      <figcaption className="border-b bg-canvas px-3 py-1 font-medium text-xs leading-5">{title}</figcaption>
      <pre className="wrap-anywhere whitespace-pre-wrap py-1 font-mono text-xs leading-5">
        {runsOf(lines).map(({ sign, text }, index) => (
          <span
            key={index}
            className={clsx(
              'block px-3',
              sign === '+' && 'bg-good/8 text-good',
              sign === '-' && 'bg-critical/8 text-critical',
            )}
          >
            {sign} {text}
          </span>
        ))}
      </pre>
    </figure>
  )
}
