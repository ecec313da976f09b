import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { ApiError } from '@/lib/api/client.ts'
import { Notice } from './notice.tsx'

/** Greys out what could not be refreshed, and says why, unless the shell's banner already does. */
export function LastAnswer({ error, children }: { error: Error | null; children: ReactNode }): ReactNode {
  const inBanner = error instanceof TypeError || (error instanceof ApiError && error.problem.code === 'unauthenticated')
  return (
    <>
      {error && !inBanner && (
        <Notice tone="unknown" role="alert" title="What follows has stopped updating.">
          {error instanceof ApiError ? error.message : 'Lagwise is taking too long to answer.'}
        </Notice>
      )}
      <div className={clsx('flex flex-col gap-4', error && 'stale')}>{children}</div>
    </>
  )
}
