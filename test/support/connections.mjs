// Preloaded into a server under test, and so into its threads: logs every address that it connects to.
import { writeSync } from 'node:fs'
import { Socket } from 'node:net'

const connect = Socket.prototype.connect
Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat()
  const to = typeof first === 'object' ? (first.path ?? `${first.host}:${first.port}`) : `${second}:${first}`
  writeSync(2, `connect ${to}\n`)
  return connect.apply(this, given)
}
