import type { Problem } from './broker.ts'

interface Kind {
  /** Node's, OpenSSL's and undici's error codes, or the words of a client that sets none. */
  pattern: RegExp
  problem(address: string): Problem
}

/** The most telling first: a failed handshake often ends in a reset as well. */
const KINDS: Kind[] = [
  {
    pattern: /^(ENOTFOUND|EAI_AGAIN|EAI_FAIL|EAI_NONAME|ENODATA)$/,
    problem: (address) => ({
      code: 'dns',
      message: `The host name in ${address} could not be found.`,
      fix: 'Check its spelling, and that the machine running Lagwise can resolve it.',
    }),
  },
  {
    pattern: /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    problem: (address) =>
      tls(`The certificate at ${address} was issued for another name.`, 'Use a host name that the certificate lists.'),
  },
  {
    pattern: /^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/,
    problem: (address) =>
      tls(`The certificate at ${address} is out of date.`, "Renew it, or correct this machine's clock."),
  },
  {
    pattern: /SELF_SIGNED_CERT|^UNABLE_TO_(GET|VERIFY)_|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)$|^INVALID_CA$/,
    problem: (address) =>
      tls(`The certificate at ${address} is not trusted.`, "Give its authority's certificate under tls.ca."),
  },
  {
    pattern: /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|UNKNOWN_PROTOCOL)$/,
    problem: (address) =>
      tls(`${address} does not speak TLS.`, "Use the broker's TLS port, or connect to this one without TLS."),
  },
  {
    pattern: /^ERR_SSL_.*ALERT_(CERTIFICATE_|BAD_CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
    problem: (address) =>
      tls(
        `${address} refused the TLS handshake, most likely for want of a client certificate that it trusts.`,
        'Give one under tls.cert and tls.key.',
      ),
  },
  {
    pattern: /^ERR_OSSL_/,
    problem: (address) =>
      tls(
        `The TLS settings for ${address} could not be read.`,
        'tls.cert and tls.key must be a matching pair in PEM form, and the key must have no passphrase.',
      ),
  },
  {
    pattern: /^ERR_(SSL|TLS)_|^CERT_|^EPROTO$|before secure TLS connection/,
    problem: (address) =>
      tls(`The TLS handshake with ${address} failed.`, 'Check that this port speaks TLS 1.2 or later.'),
  },
  {
    pattern: /^ECONNREFUSED$/,
    problem: (address) => ({
      code: 'refused',
      message: `${address} refused the connection.`,
      fix: 'Check the port, and that the broker is running and listens on that address.',
    }),
  },
  {
    pattern: /^(EHOSTUNREACH|ENETUNREACH|EHOSTDOWN|EADDRNOTAVAIL)$/,
    problem: (address) => ({
      code: 'refused',
      message: `There is no route to ${address}.`,
      fix: 'Check the address, and the network between Lagwise and the broker.',
    }),
  },
  {
    pattern: /\bETIMEDOUT$|^TimeoutError$|^UND_ERR_\w+_TIMEOUT$|\btimed out\b/,
    problem: (address) => ({
      code: 'timeout',
      message: `${address} did not answer in time.`,
      fix: 'Check that no firewall drops the connection, and that the broker is not overloaded.',
    }),
  },
  {
    pattern: /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/,
    problem: (address) => ({
      code: 'unavailable',
      message: `${address} closed the connection.`,
      fix: 'Check that the broker is up, and whether this port expects TLS.',
    }),
  },
]

/** Names a failure to reach `address`, which must hold no secret. Null when the error is of another kind. */
export function networkProblem(error: unknown, address: string): Problem | null {
  const clues = cluesIn(error)
  return KINDS.find(({ pattern }) => clues.some((clue) => pattern.test(clue)))?.problem(address) ?? null
}

function cluesIn(error: unknown): string[] {
  // A set is walked as it grows, and ends a chain of causes that loops.
  const errors = new Set([error])
  const clues: string[] = []
  for (const each of errors) {
    if (typeof each !== 'object' || each === null) continue
    const { code, name, message, cause, errors: parts } = each as Record<string, unknown>
    clues.push(...[code, name, message].filter((clue) => typeof clue === 'string'))
    for (const inner of [cause, ...(Array.isArray(parts) ? parts : [])]) errors.add(inner)
  }
  return clues
}

function tls(message: string, fix: string): Problem {
  return { code: 'tls', message, fix }
}
