import { ApiError } from '@/lib/api/client.ts'

export type AccountPath = 'sign-in/email' | 'sign-out' | 'setup' | 'join' | 'password'

/** These set a cookie, so they stand outside /api/v1. */
export async function postAccount(path: AccountPath, body: object): Promise<void> {
  const response = await fetch(`/api/auth/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
  if (!response.ok) throw new ApiError(await response.json())
}
