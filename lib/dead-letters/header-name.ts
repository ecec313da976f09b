const SLOTS = 1024
const LONGEST_KEPT = 100

const seen = new Array<{ bytes: Uint8Array; text: string } | undefined>(SLOTS).fill(undefined)

/** The same few names come with every message, and finding one again costs far less than decoding and hashing it. */
export function nameText(name: Buffer): string {
  if (name.length > LONGEST_KEPT) return name.toString()
  let hash = name.length
  for (let at = name.length - 1; at >= 0; at -= 3) hash = (Math.imul(hash, 31) + (name[at] as number)) | 0
  const slot = hash & (SLOTS - 1)
  const known = seen[slot]
  if (known && sameBytes(known.bytes, name)) return known.text
  const text = name.toString()
  seen[slot] = { bytes: new Uint8Array(name), text }
  return text
}

/** For names this short, several times faster than `Buffer.equals`. Names of one framework differ at their ends. */
export function sameBytes(left: Uint8Array, right: Uint8Array): boolean {
  if (left.length !== right.length) return false
  for (let at = left.length - 1; at >= 0; at--) if (left[at] !== right[at]) return false
  return true
}
