const SEED = 0x9747b28c
const MIX = 0x5bd1e995

/**
 * Kafka's Java client takes this MurmurHash2 modulo the partitions. The library's version grows a bigint with
 * every four bytes, so its cost is quadratic in the key's length.
 */
export function hashKey(key: Buffer): number {
  const whole = key.length - (key.length % 4)
  let hash = SEED ^ key.length
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(key.readInt32LE(at), MIX)
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX)
  }
  if (whole < key.length) hash = Math.imul(hash ^ key.readUIntLE(whole, key.length - whole), MIX)
  hash = Math.imul(hash ^ (hash >>> 13), MIX)
  return (hash ^ (hash >>> 15)) & 0x7fffffff
}
