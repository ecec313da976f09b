import { BrokerError, type Problem } from '../../broker.ts'
import { networkProblem } from '../../network-problem.ts'
import type { Security } from './sign-in.ts'

/** How far a connection got before it failed. */
export interface Progress {
  connected: boolean
  /** The first bytes that came back. */
  greeting?: Buffer
  /** How many requests were answered, ApiVersions included. */
  answered: number
}

const TLS_ALERT = 0x15

/** Kafka drops a connection that it does not like without a word, so the cause is inferred from when it did. */
export function linkProblem(error: unknown, address: string, security: Security, progress: Progress): Problem {
  const causes = causesOf(error)
  const named = causes.find((cause) => cause instanceof BrokerError)
  if (named) return named.problem
  const refusal = signInProblem(causes, address, security)
  if (refusal) return refusal

  const { connected, greeting, answered } = progress
  if (greeting?.[0] === TLS_ALERT) {
    return { code: 'tls', message: `${address} requires TLS.`, fix: 'Set tls: true, or use a plaintext port.' }
  }
  const network = networkProblem(error, address)
  if (network?.code === 'tls' && !connected && causes.some((cause) => cause.message.includes('before secure TLS'))) {
    const fix = "Use the broker's TLS port, or remove tls from this source."
    return { code: 'tls', message: `${address} hung up on the TLS handshake, as a plaintext port does.`, fix }
  }
  if (network && (!connected || network.code === 'tls')) return network
  // A Kafka reply begins with its length, and the first is far below 16 MB.
  if (greeting && greeting[0] !== 0) {
    const fix = "Use a broker's client port, which is usually 9092."
    return { code: 'wrong-service', message: `What answers at ${address} is not Kafka.`, fix }
  }
  if (network?.code === 'timeout') return network
  if (answered === 1 && !security.sasl) {
    const message = `${address} hung up at the first request, as a listener that wants a sign-in does.`
    return { code: 'credentials', message, fix: 'Give a mechanism and its credentials under sasl.' }
  }
  const fix =
    answered === 0
      ? 'Check that this is the port of a running Kafka broker, and whether it wants TLS or a client certificate.'
      : 'Check that the broker is up. Lagwise keeps trying.'
  return { code: 'unavailable', message: `${address} closed the connection.`, fix }
}

function signInProblem(causes: Cause[], address: string, { sasl }: Security): Problem | null {
  const problem = (message: string, fix: string): Problem => ({ code: 'credentials', message, fix })
  const ids = causes.map((cause) => cause.apiId)
  if (ids.includes('ILLEGAL_SASL_STATE')) {
    return problem(`${address} does not use SASL.`, "Use the broker's SASL port, or remove sasl from this source.")
  }
  if (ids.includes('UNSUPPORTED_SASL_MECHANISM')) {
    const offered = causes.find((cause) => cause.response?.mechanisms)?.response?.mechanisms ?? []
    const fix = `Set sasl.mechanism to one that it does: ${offered.join(', ').toLowerCase()}.`
    return problem(`${address} does not offer ${sasl?.mechanism}.`, fix)
  }
  if (!causes.some((cause) => cause.message.startsWith('SASL authentication failed'))) return null
  return sasl?.mechanism === 'OAUTHBEARER'
    ? problem(`${address} refused the token.`, "Check that the broker trusts the token's issuer, audience and scope.")
    : problem(`${address} refused the username or password.`, 'Check sasl.username, password and mechanism.')
}

type Cause = Error & { apiId?: string; errors?: unknown[]; response?: { mechanisms?: string[] } }

function causesOf(error: unknown): Cause[] {
  if (!(error instanceof Error)) return []
  return [error, ...[error.cause, ...((error as Cause).errors ?? [])].flatMap(causesOf)]
}
