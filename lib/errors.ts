export const ERROR_STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  'too-many-requests': 429,
  unreachable: 502,
  unavailable: 503,
} as const

export type ErrorCode = keyof typeof ERROR_STATUS

export interface FieldError {
  /** Dotted, such as `kafka.brokers.0`. */
  path: string
  message: string
}

/** A failure that a person can act on. Its message is shown as it is, so it never holds a secret. */
export class UserError extends Error {
  readonly code: ErrorCode
  readonly fields: FieldError[]

  constructor(code: ErrorCode, message: string, fields: FieldError[] = []) {
    super(message)
    this.code = code
    this.fields = fields
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
