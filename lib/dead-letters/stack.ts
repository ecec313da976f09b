// Long enough for any exception's line and first frame.
const HEAD_CHARS = 4000
const THROWN = /(?:^|[\s:])((?:[\w$]{1,80}[.\\]){0,12}(?:[A-Z][\w$]{0,80})?(?:Exception|Error|Throwable))(?:: (.*)|$)/m

/** The part of a stack trace that tells of the root cause. Java and Python print that last. */
function rootOf(stack: string): { text: string; python: boolean; at: number } {
  if (stack.startsWith('Traceback (most recent call last)')) {
    const at = Math.max(0, stack.lastIndexOf('\n  File "'))
    return { text: stack.slice(at, at + HEAD_CHARS), python: true, at }
  }
  const at = Math.max(0, stack.lastIndexOf('\nCaused by: '))
  return { text: stack.slice(at, at + HEAD_CHARS), python: false, at }
}

export function thrownIn(stack: string): { exception: string | null; error: string | null } {
  const { text } = rootOf(stack)
  const [, exception = null, error] = THROWN.exec(text) ?? []
  return { exception, error: (exception ? error : text.trimStart().split('\n', 1)[0]) || null }
}

const PYTHON_FRAME = /File "(.{1,300})", line \d+, in (.{1,100})/
// Not Jackson's " at [Source: ...]", which is part of its message.
const FRAME = /^[ \t]{1,16}at ([^[\n].{0,299})/m
const MOST_CAUSES = 10

/** The function that threw, without the line number that each deploy would change. */
export function topFrame(stack: string): string | null {
  let rest = stack
  // Java prints no frames for a cause that was made where its wrapper was.
  for (let causes = 0; rest && causes < MOST_CAUSES; causes++) {
    const { text, python, at } = rootOf(rest)
    const [, place, name] = (python ? PYTHON_FRAME : FRAME).exec(text) ?? []
    if (place) return name ? `${name} (${place})` : place.replace(/ ?\(.*/, '').replace(/(?::\d+)+$/, '') || null
    rest = rest.slice(0, at)
  }
  return null
}
