import { provideAvailable } from '../../dev/brokers/index.ts'

/** Several projects name this file. The first starts the brokers, and the rest find them in the environment. */
export default async function setup() {
  const { variables, missing, stop } = await provideAvailable()
  Object.assign(process.env, variables)
  // The suites that need a missing broker fail when they ask for it; the others can still run.
  for (const error of missing) console.warn(error.message)
  return stop
}
