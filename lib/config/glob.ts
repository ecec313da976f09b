import type { FlowPattern } from './pattern.ts'

/** `*` is any run of characters and `?` any one. Everything else, dots and slashes included, is itself. */
export function globMatches(pattern: string, text: string): boolean {
  // Not a RegExp: many stars would backtrack for a very long time.
  let p = 0
  let t = 0
  let star = -1
  let resumeAt = 0
  while (t < text.length) {
    if (pattern[p] === '*') {
      star = p++
      resumeAt = t
    } else if (pattern[p] === '?' || pattern[p] === text[t]) {
      p++
      t++
    } else if (star >= 0) {
      p = star + 1
      t = ++resumeAt
    } else {
      return false
    }
  }
  while (pattern[p] === '*') p++
  return p === pattern.length
}

/** A glob over a name that the subject does not have, such as `queue` for a Kafka flow, does not match. */
export function patternMatches(pattern: FlowPattern, names: FlowPattern): boolean {
  for (const key in pattern) {
    const glob = pattern[key as keyof FlowPattern]
    const text = names[key as keyof FlowPattern]
    if (glob !== undefined && (text === undefined || !globMatches(glob, text))) return false
  }
  return true
}
