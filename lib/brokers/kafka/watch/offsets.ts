/** `Math.min` takes no bigint. */
export function lower(a: bigint, b: bigint): bigint {
  return a < b ? a : b
}
