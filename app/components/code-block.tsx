import type { ReactNode } from 'react'

/** Colouring makes an element of each token, which a large body cannot afford. */
const MOST_COLOURED_CHARACTERS = 30_000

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
    <pre className="wrap-anywhere whitespace-pre-wrap rounded-md border bg-canvas px-3 py-2 font-mono text-xs leading-5">
      {json && text.length <= MOST_COLOURED_CHARACTERS ? colouredJson(text) : text}
    </pre>
  )
}
