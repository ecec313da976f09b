import { isUtf8 } from 'node:buffer'
import { jsonProblem } from './content.ts'

const FORMS = {
  null: 'null',
  empty: 'empty',
  json: 'JSON',
  schema: "in a schema registry's format",
  text: 'plain text',
  binary: 'binary',
}

/** What a record's body is, or why no consumer could decode it. */
export type Verdict = { form: keyof typeof FORMS } | { problem: string }

/** `body` is already decompressed. `isFramed` says that it names a schema. */
export function judgeBody(body: Buffer | null, isFramed: boolean): Verdict {
  if (!body?.length) return { form: body ? 'empty' : 'null' }
  if (isFramed) return { form: 'schema' }
  const text = body.toString()
  const isObject = /^\s*\{\s*["'}]/.test(text)
  if (!isUtf8(body)) return isObject ? { problem: 'Not valid UTF-8' } : { form: 'binary' }
  const problem = /^\s*[{[]/.test(text) ? jsonProblem(text) : undefined
  if (problem === null) return { form: 'json' }
  // A log line may well begin with a bracket.
  return problem && isObject ? { problem } : { form: 'text' }
}

/** Why each record is suspect, or null. One that is sound in itself is suspect if it is the odd one out. */
export function suspicions(verdicts: Verdict[]): (string | null)[] {
  const forms = verdicts.flatMap((verdict) => ('form' in verdict ? [verdict.form] : []))
  // Only these are sure signs of what a consumer expects: raw binary may happen to look like anything.
  const usual = (['json', 'schema'] as const).find(
    (form) => forms.filter((other) => other === form).length > forms.length / 2,
  )
  return verdicts.map((verdict) => {
    if ('problem' in verdict) return verdict.problem
    if (!usual || verdict.form === usual) return null
    return `Its body is ${FORMS[verdict.form]}, and most others are ${FORMS[usual]}`
  })
}
