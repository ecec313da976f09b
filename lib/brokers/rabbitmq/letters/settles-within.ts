/** Whether it is fulfilled or rejected in that time. It goes on either way. */
export async function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  const { promise: outcome, resolve } = Promise.withResolvers<boolean>()
  const timer = setTimeout(resolve, ms, false)
  const settled = (): void => resolve(true)
  promise.then(settled, settled)
  return outcome.finally(() => clearTimeout(timer))
}
