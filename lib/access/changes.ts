export type Changes = { changed: string[] }

/** These hold no secret, and are what an auditor asks about. */
const SHOWN = new Set(['readOnly', 'sla', 'shadow', 'notify', 'notify.critical', 'notify.warning', 'deadLetters.mask'])

/** For the audit log: the keys that differ between two versions of a source, rule or channel, with few of the values. */
export function changesBetween(before: object, after: object): Changes {
  const [old, next] = [leavesOf(before), leavesOf(after)]
  const keys = [...new Set([...old.keys(), ...next.keys()])].filter((key) => old.get(key) !== next.get(key))
  return {
    changed: keys.map((key) =>
      SHOWN.has(key) ? `${key} from ${old.get(key) ?? 'unset'} to ${next.get(key) ?? 'unset'}` : key,
    ),
  }
}

/** Each value as JSON, under its dotted path. A list counts as one value. */
function leavesOf(value: unknown, path: string[] = [], leaves = new Map<string, string>()): Map<string, string> {
  if (typeof value === 'object' && value !== null && !Array.isArray(value))
    for (const [key, inner] of Object.entries(value)) leavesOf(inner, [...path, key], leaves)
  else if (value !== undefined) leaves.set(path.join('.'), JSON.stringify(value))
  return leaves
}
