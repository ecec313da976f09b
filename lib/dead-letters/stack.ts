// Long enough for any exception's line and first frame.
const HEAD_CHARS = 4000
const THROWN = /(?:^|[\s:])((?:[\w$]{1,80}[.\\]){0,12}(?:[A-Z][\w$]{0,80})?(?:Exception|Error|Throwable))(?:: (.*)|$)/m

/** The part of a stack trace that tells of the root cause. Java and Python print that last. */
function rootOf(stack: string): { text: string; python: boolean } {
  if (stack.startsWith('Traceback (most recent call last)')) {
    const at = Math.max(0, stack.lastIndexOf('\n  File "'))
    return { text: stack.slice(at, at + HEAD_CHARS), python: true }
  }
  const at = Math.max(0, stack.lastIndexOf('\nCaused by: '))
  return { text: stack.slice(at, at + HEAD_CHARS), python: false }
}

export function thrownIn(stack: string): { exception: string | null; error: string | null } {
  const { text } = rootOf(stack)
  const [, exception = null, error] = THROWN.exec(text) ?? []
  return { exception, error: (exception ? error : text.trimStart().split('\n', 1)[0]) || null }
}

/** The function that threw, without the line number that each deploy would change. */
export function topFrame(stack: string): string | null {
  const { text, python } = rootOf(stack)
  const frame = python
    ? /File "(.{1,300})", line \d+, in (.{1,100})/.exec(text)
    : /^[ \t]{1,16}at (.{1,300})/m.exec(text)
  if (!frame) return null
  const [, place = '', name] = frame
  if (name) return `${name} (${place})`
  return place.replace(/ ?\(.*/, '').replace(/(?::\d+)+$/, '') || null
}
