import type { ReactNode } from 'react'

/** Colouring makes an element of each token, which a large body cannot afford. */
const MOST_COLOURED_CHARACTERS = 30_000

const LOOK = 'rounded-md border bg-canvas px-3 py-2 font-mono text-xs leading-5'

const JSON_STRING = /("(?:[^"\\]|\\.)*"(?:\s*:)?)/

function colouredJson(text: string): ReactNode {
  return text.split(JSON_STRING).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className={part.endsWith(':') ? 'text-muted' : 'text-accent'}>
        {part}
      </span>
    ),
  )
}

/** Text whose every character matters: a body, a stack, a piece of config. */
export function CodeBlock({ text, json }: { text: string; json?: boolean }): ReactNode {
  return (
    <pre className={`wrap-anywhere whitespace-pre-wrap ${LOOK}`}>
      {json && text.length <= MOST_COLOURED_CHARACTERS ? colouredJson(text) : text}
    </pre>
  )
}

/** For lines that mean one thing each, such as a stack's frames, and are hard to tell apart once wrapped. */
export function CodeLines({ lines }: { lines: string[] }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <pre tabIndex={0} className={`overflow-x-auto ${LOOK}`}>
      {lines.join('\n')}
    </pre>
  )
}
