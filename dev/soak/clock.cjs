// Preloaded into each of Lagwise's threads. Moves the time of day, and no timer, by the milliseconds in a file.
const { readFileSync } = require('node:fs')

const RealDate = Date
const read = () => Number(readFileSync(process.env.SOAK_CLOCK_FILE, 'utf8'))
let offsetMs = read()
setInterval(() => {
  offsetMs = read()
}, 100).unref()

const realNow = RealDate.now
RealDate.now = () => realNow() + offsetMs
globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [RealDate.now()], newTarget),
})
