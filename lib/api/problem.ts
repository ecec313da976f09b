import { STATUS_CODES } from 'node:http'
import { z } from 'zod'
import { ERROR_STATUS, type ErrorCode, UserError } from '../errors.ts'
import type { Log } from '../log.ts'
import type { ApiProblem } from './published.ts'

export const problemView = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum([...(Object.keys(ERROR_STATUS) as ErrorCode[]), 'internal']),
  detail: z.string().describe('To show to a person'),
  errors: z
    .array(z.object({ path: z.string(), message: z.string() }))
    .optional()
    .describe('Each field at fault'),
})

/** Only a `UserError` speaks for itself. Anything else may quote a secret or a payload, and goes to the log. */
export function problemOf(error: unknown, log: Log): ApiProblem {
  const known = error instanceof UserError ? error : null
  if (!known) log.error({ err: error }, 'A request failed')
  const status = known ? ERROR_STATUS[known.code] : 500
  return {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? 'Error',
    status,
    code: known?.code ?? 'internal',
    detail: known?.message ?? "Something went wrong. The cause is in Lagwise's log.",
    ...(known?.fields.length && { errors: known.fields }),
  }
}

export function problemResponse(problem: ApiProblem): Response {
  const headers = {
    'content-type': 'application/problem+json',
    ...(problem.status === 401 && { 'www-authenticate': 'Bearer' }),
  }
  return new Response(JSON.stringify(problem), { status: problem.status, headers })
}
