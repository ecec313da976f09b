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
