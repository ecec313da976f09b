'use client'

import type { ReactNode } from 'react'

import { Fact, Facts } from '@/app/components/card.tsx'
import { CodeBlock, CodeLines } from '@/app/components/code-block.tsx'
import { CopyButton } from '@/app/components/copy-button.tsx'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { AbsoluteTime } from '@/app/components/time.tsx'
import { formatCount } from '@/lib/lag/words.ts'
import type { ContentView, MessageDetailView } from '@/lib/services/dlqs/view.ts'
import { CLOSED_STATE, formatBytes, positionOf } from './words.ts'

/** The top of a stack says where it broke; the rest would push the body off the screen. */
const STACK_LINES = 4

export function MessageDetail({ message }: { message: MessageDetailView }): ReactNode {
  const { state, exception, error, stack, key, body, headers, properties, cloudEvent } = message
  return (
    <>
      <div className="wrap-anywhere flex flex-col items-start gap-1">
        {state !== 'open' && <StatusBadge look={CLOSED_STATE[state]} />}
        <h2 className="font-semibold text-base">{exception ?? error ?? 'No error given'}</h2>
        {exception && error && <p className="whitespace-pre-wrap text-muted">{error}</p>}
      </div>
      <Whereabouts message={message} />
      {stack && (
        <Part title="Stack" copy={stack}>
          <Stack stack={stack} />
        </Part>
      )}
      {key.format !== 'null' && <Content title="Key" content={key} />}
      <Content title="Body" content={body} />
      {cloudEvent && (
        <Part title="CloudEvent">
          <Facts>
            {Object.entries(cloudEvent).map(([name, value]) => (
              <Fact key={name} label={name}>
                {value}
              </Fact>
            ))}
          </Facts>
        </Part>
      )}
      <Pairs title="Headers" pairs={headers} />
      <Pairs title="Properties" pairs={properties} />
    </>
  )
}

function Whereabouts({ message }: { message: MessageDetailView }): ReactNode {
  const { origin, originDetail, failedAt, attempts, redrives, convention, traceUrl } = message
  const { group, exchange, routingKey } = originDetail
  const facts: [string, ReactNode][] = [
    ['Came from', origin ? [origin, positionOf(originDetail)].filter(Boolean).join(', ') : 'It does not say'],
    ['Consumer group', group],
    ['Exchange', exchange],
    ['Routing key', routingKey],
    ['Failed', failedAt && <AbsoluteTime key="at" at={failedAt} />],
    ['Attempts', attempts],
    ['Re-driven before', redrives > 0 && formatCount(redrives, 'time')],
    ['In the DLQ at', positionOf(message)],
    ['Written by', convention],
    [
      'Trace',
      traceUrl && (
        <a key="trace" href={traceUrl} target="_blank" rel="noreferrer" className="link">
          Open the trace
        </a>
      ),
    ],
  ]
  return (
    <Facts>
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <Fact key={label} label={label}>
            {value}
          </Fact>
        ))}
    </Facts>
  )
}

interface PartProps {
  title: string
  note?: string
  copy?: string
  children: ReactNode
}

function Part({ title, note, copy, children }: PartProps): ReactNode {
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex min-h-7 items-center gap-2">
        <h3 className="font-semibold">{title}</h3>
        <span className="wrap-anywhere grow text-faint text-xs">{note}</span>
        {copy && <CopyButton size="sm" variant="ghost" aria-label={`Copy the ${title.toLowerCase()}`} text={copy} />}
      </div>
      {children}
    </div>
  )
}

function Stack({ stack }: { stack: string }): ReactNode {
  const lines = stack.trimEnd().split('\n')
  const rest = lines.slice(STACK_LINES)
  return (
    <>
      <CodeLines lines={lines.slice(0, STACK_LINES)} />
      {rest.length > 0 && (
        <Disclosure summary={formatCount(rest.length, 'more line')}>
          <CodeLines lines={rest} />
        </Disclosure>
      )}
    </>
  )
}

const FORMATS: Record<ContentView['format'], string> = {
  null: 'null',
  empty: 'empty',
  json: 'JSON',
  text: 'text',
  hex: 'bytes, in hex',
}

export function Content({ title, content }: { title: string; content: ContentView }): ReactNode {
  const { format, text, bytes, truncated, note } = content
  const about = [FORMATS[format], bytes > 0 && formatBytes(bytes), truncated && 'only its start is shown', note]
  return (
    <Part title={title} note={about.filter(Boolean).join(' · ')} copy={truncated ? undefined : text}>
      {text && <CodeBlock text={text} json={format === 'json'} />}
    </Part>
  )
}

export function Pairs({ title, pairs }: { title: string; pairs: MessageDetailView['headers'] }): ReactNode {
  if (pairs.length === 0) return null
  return (
    <Part title={title} note={formatCount(pairs.length)}>
      <dl className="divide-y rounded-md border font-mono text-xs leading-5">
        {pairs.map(({ name, type, value }, index) => (
          <div key={index} className="wrap-anywhere grid gap-x-4 px-3 py-1.5 sm:grid-cols-2">
            <dt className="text-muted">
              {name} {type !== 'bytes' && <span className="font-sans text-faint">{type}</span>}
            </dt>
            <dd>
              <HeaderValue value={value} />
            </dd>
          </div>
        ))}
      </dl>
    </Part>
  )
}

/** Longer than this is a stack trace or a table, which is shown elsewhere or seldom wanted. */
const INLINE_CHARACTERS = 160

function HeaderValue({ value: { format, text, bytes, truncated } }: { value: ContentView }): ReactNode {
  if (!text) return <span className="font-sans text-faint italic">{FORMATS[format]}</span>
  const whole = <span className="whitespace-pre-wrap">{truncated ? `${text}…` : text}</span>
  if (text.length <= INLINE_CHARACTERS) return whole
  return <Disclosure summary={formatBytes(bytes)}>{whole}</Disclosure>
}
