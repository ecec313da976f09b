import { readFileSync, statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { getSystemErrorMessage } from 'node:util'
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from 'yaml'
import { z } from 'zod'
import { messageOf, UserError } from '../errors.ts'
import { expand, type Surroundings } from './expand.ts'
import { type Config, configFile } from './file.ts'
import { asTyped, type Fault, misreadings } from './pasted.ts'

const MAX_BYTES = 5_000_000
const MAX_MISTAKES = 20

export interface Mistake {
  path: PropertyKey[]
  message: string
}

export interface LoadedConfig {
  config: Config
  /** The file holds nothing but comments and space. */
  blank: boolean
  /** For mistakes that show only beside what is stored. */
  refuse(mistakes: Mistake[]): UserError
}

export const NO_CONFIG: LoadedConfig = parseConfig('', 'config', { env: {}, readFile: () => '' })

export function loadConfig(
  file: string,
  env: Surroundings['env'] = process.env,
  beforeReading?: (path: string) => void,
): LoadedConfig {
  const read = (path: string): string => {
    beforeReading?.(path)
    return readText(path)
  }
  return parseConfig(read(file), file, { env, readFile: (path) => read(resolve(dirname(file), path)) })
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 1e6} MB`)
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file))
  } catch (error) {
    const { errno } = error as NodeJS.ErrnoException
    const said = errno ? getSystemErrorMessage(errno) : messageOf(error)
    const cause = error instanceof TypeError ? 'it is not UTF-8 text. Save it as UTF-8' : said
    throw new UserError('invalid', `Cannot read ${file}: ${cause}`)
  }
}

/** Every mistake is reported as `file:line: key: what is wrong`, and never quotes the line, which may hold a secret. */
export function parseConfig(saved: string, file: string, surroundings: Surroundings): LoadedConfig {
  const text = asTyped(saved)
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false })
  const report = (found: Fault[]): UserError => {
    const lines = found
      .sort((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => `${file}:${Math.max(1, lineCounter.linePos(offset).line)}: ${message}`)
    return new UserError('invalid', [...new Set(lines)].slice(0, MAX_MISTAKES).join('\n'))
  }
  const refuse = (mistakes: Mistake[]): UserError =>
    report(
      mistakes.map(({ path, message }) => ({
        offset: locate(document, path).offset,
        message: `${keyOf(path)}${message}`,
      })),
    )

  const misread = misreadings(text, document)
  if (misread.length) throw report(misread)
  const [broken] = document.errors
  if (broken) {
    const key = broken.code === 'DUPLICATE_KEY' ? `${/^[^:\n]*/.exec(text.slice(broken.pos[0]))?.[0]}: ` : ''
    throw report([{ offset: broken.pos[0], message: `${key}${broken.message}` }])
  }
  const unfilled = fillIn(document, surroundings)
  if (unfilled.length) throw refuse(unfilled)

  const validate = (): z.ZodSafeParseResult<Config> => {
    try {
      const value = document.toJS({ maxAliasCount: 20_000, reviver: dropEmpty }) ?? {}
      return configFile.safeParse(value, { error: inPlainWords })
    } catch (error) {
      throw new UserError('invalid', `${file}: ${messageOf(error)}`)
    }
  }
  let parsed = validate()
  if (parsed.error && retype(document, parsed.error.issues)) parsed = validate()
  if (parsed.error) throw refuse(parsed.error.issues.flatMap(mistakesOf))
  const { contents } = document
  return { config: parsed.data, blank: !contents || isScalar(contents), refuse }
}

/** Undefined leaves a mistake in zod's words. */
function inPlainWords({ code, input, inst }: z.core.$ZodRawIssue): string | undefined {
  if (input === undefined) return 'This key is needed'
  if (!(inst instanceof z.ZodObject)) return undefined
  const keys = Object.keys(inst.shape).join(', ')
  if (code === 'unrecognized_keys') return `Unknown key. Check its spelling and indentation. The keys here are: ${keys}`
  return code === 'invalid_type' ? `Expected keys under it. They are: ${keys}` : undefined
}

/** A key with nothing after it, such as `rules:` over lines that are commented out, is as good as absent. */
function dropEmpty(_key: unknown, value: unknown): unknown {
  return value === null ? undefined : value
}

function fillIn(document: Document, surroundings: Surroundings): Mistake[] {
  const mistakes: Mistake[] = []
  visit(document, {
    Scalar(role, node, ancestors) {
      if (role === 'key' || typeof node.value !== 'string') return
      try {
        node.value = expand(node.value, surroundings)
      } catch (error) {
        const path = ancestors.flatMap((parent, depth): PropertyKey[] => {
          if (isPair(parent)) return [String(parent.key)]
          return isSeq(parent) ? [parent.items.indexOf(ancestors[depth + 1] ?? node)] : []
        })
        mistakes.push({ path, message: messageOf(error) })
      }
    },
  })
  return mistakes
}

/** YAML reads `password: 007` as a number, and a variable is always text. Here the schema says which was meant. */
function retype(document: Document, issues: z.core.$ZodIssue[], above: PropertyKey[] = []): boolean {
  let changed = false
  for (const issue of issues) {
    const path = [...above, ...issue.path]
    if (issue.code === 'invalid_union') changed = retype(document, issue.errors.flat(), path) || changed
    const { node } = locate(document, path)
    if (issue.code !== 'invalid_type' || !isScalar(node) || node.value === null) continue
    const before = node.value
    if (issue.expected === 'string' && typeof before !== 'string') node.value = node.source
    if (issue.expected === 'number' && typeof before === 'string' && /^\d+(\.\d+)?$/.test(before))
      node.value = Number(before)
    if (issue.expected === 'boolean' && /^(true|yes|on|false|no|off)$/i.test(String(before))) {
      node.value = /^(true|yes|on)$/i.test(String(before))
    }
    changed ||= node.value !== before
  }
  return changed
}

function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code !== 'unrecognized_keys') return [issue]
  return issue.keys.map((key) => ({ path: [...issue.path, key], message: issue.message }))
}

function keyOf(path: PropertyKey[]): string {
  const text = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('')
  return text ? `${text.replace(/^\./, '')}: ` : ''
}

/** The node at `path`, and where to point: at its key, or at the nearest thing above it that is there. */
function locate(document: Document, path: PropertyKey[]): { node: unknown; offset: number } {
  let node: unknown = document.contents
  let offset = document.contents?.range?.[0] ?? 0
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document)
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(part)) : undefined
    node = isSeq(node) ? node.items[Number(part)] : pair?.value
    const marker = pair?.key ?? node
    if (isNode(marker)) offset = (marker as Node).range?.[0] ?? offset
  }
  return { node, offset }
}
