import { setTimeout as sleep } from 'node:timers/promises'
import { protocolErrors, protocolErrorsCodesById } from '@platformatic/kafka'
import { BrokerError, type Problem } from '../../broker.ts'

/** A failure as a value, so that one partition's, group's or broker's does not end a call for the others. */
export class Fault {
  readonly problem: Problem
  /** Kafka's name for the error; NETWORK when no reply came. */
  readonly id: string
  readonly retriable: boolean

  constructor(problem: Problem, id: string, retriable: boolean) {
    this.problem = problem
    this.id = id
    this.retriable = retriable
  }

  get denied(): boolean {
    return this.id.endsWith('_AUTHORIZATION_FAILED')
  }

  /** For the places that hold one text and not a `Problem`. */
  get text(): string {
    return `${this.problem.message} ${this.problem.fix}`
  }
}

export const UNKNOWN_TOPIC_OR_PARTITION = 3
export const LEADER_NOT_AVAILABLE = 5
export const MESSAGE_TOO_LARGE = 10
export const COORDINATOR_NOT_AVAILABLE = 15
export const GROUP_AUTHORIZATION_FAILED = 30

/** Kafka answers a request that is over quota at once (a fetch with nothing in it), and then reads no more for a time. */
export const THROTTLED = new Fault(
  {
    code: 'unavailable',
    message: 'Kafka is holding Lagwise back under a quota.',
    fix: 'Raise consumer_byte_rate, producer_byte_rate or request_percentage for its user, or for the client id lagwise.',
  },
  'THROTTLED',
  true,
)

const BROKER_DOWN = 'Check that every broker is up. Lagwise keeps trying.'

/**
 * @param subject What was asked about, such as `group billing`.
 * @param right The ACL operation that the request needs on it.
 */
export function faultOf(errorCode: number, subject: string, right = 'Describe'): Fault {
  const id = protocolErrorsCodesById[errorCode] ?? `error ${errorCode}`
  const retriable = id === 'CONCURRENT_TRANSACTIONS' || (protocolErrors[id]?.canRetry ?? false)
  const unavailable = (message: string, fix: string): Fault =>
    new Fault({ code: 'unavailable', message, fix }, id, retriable)

  if (id.endsWith('_AUTHORIZATION_FAILED')) {
    const message = `Lagwise's Kafka user lacks ${right} on ${subject}.`
    return new Fault({ code: 'permission', message, fix: `Grant it with an ACL that allows ${right}.` }, id, false)
  }
  if (id.includes('LEADER')) return unavailable(`There is no leader for ${subject}.`, BROKER_DOWN)
  if (id.includes('COORDINATOR')) return unavailable(`The coordinator of ${subject} is not ready.`, BROKER_DOWN)
  if (errorCode === UNKNOWN_TOPIC_OR_PARTITION) return unavailable(`Kafka has no ${subject}.`, 'Was it deleted?')
  return unavailable(`Kafka answered ${id} for ${subject}.`, protocolErrors[id]?.message ?? "See the broker's log.")
}

export function orThrow<Value>(result: Value | Fault): Value {
  if (result instanceof Fault) throw new BrokerError(result.problem)
  return result
}

/** Long enough for a leader election or a coordinator's move. */
const PATIENCE_MS = 20_000

/** Repeats an attempt while its fault is one that passes, and gives the last result. */
export async function retrying<Value>(
  signal: AbortSignal,
  attempt: () => Promise<Value | Fault>,
  patienceMs = PATIENCE_MS,
): Promise<Value | Fault> {
  const deadlineMs = performance.now() + patienceMs
  for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 2, 500)) {
    const result = await attempt()
    if (!(result instanceof Fault && result.retriable) || performance.now() > deadlineMs) return result
    await sleep(pauseMs)
    signal.throwIfAborted()
  }
}
