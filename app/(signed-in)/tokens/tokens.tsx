'use client'

import { KeyRound, Plus } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { ConfirmDialog } from '@/app/components/dialog.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useAction } from '@/app/data/action.ts'
import { useNowMs } from '@/app/data/clock.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { pageInput } from '@/app/data/paging.ts'
import type { TokenView } from '@/lib/services/tokens/view.ts'
import { GrantList } from '../people/grants.tsx'
import { PAGE_SIZE, pageQuery } from '../people/query.ts'
import { TokenDialog } from './token-dialog.tsx'

const SOON_MS = 14 * 86_400_000

export function Tokens({ seed }: { seed: Seed<'GET /tokens'> }): ReactNode {
  const [{ page }, setQuery] = useQueryStates(pageQuery, { history: 'push' })
  const { data } = useLive(seed, pageInput(page, PAGE_SIZE))
  const [making, setMaking] = useState(false)
  return (
    <>
      <PageHeader
        title="API tokens"
        description="For scripts, the command line, Prometheus and KEDA. A token never has more than its maker has."
        actions={
          <Button variant="primary" icon={Plus} onClick={() => setMaking(true)}>
            New token
          </Button>
        }
      />
      <Card flush>
        {data.total === 0 ? (
          <Empty icon={KeyRound} title="No tokens">
            Prometheus and KEDA need only the viewer role.
          </Empty>
        ) : (
          <ul aria-label="Tokens" className="divide-y">
            {data.items.map((token) => (
              <Token key={token.id} token={token} />
            ))}
          </ul>
        )}
        <Pager page={page} size={PAGE_SIZE} total={data.total} onPage={(page) => setQuery({ page })} />
      </Card>
      {making && <TokenDialog onClose={() => setMaking(false)} />}
    </>
  )
}

function Token({ token }: { token: TokenView }): ReactNode {
  const { id, name, createdBy, expired, expiresAt, lastUsedAt } = token
  const [revoking, setRevoking] = useState(false)
  const revoke = useAction('DELETE /tokens/{id}')
  const soon = Date.parse(expiresAt) - useNowMs() < SOON_MS
  return (
    <li className="grid items-center gap-x-4 gap-y-2 px-4 py-3 md:grid-cols-[3fr_2fr_auto]">
      <div className="min-w-0">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="wrap-anywhere font-semibold">{name}</span>
          {expired ? <Badge tone="critical">Expired</Badge> : soon && <Badge tone="warning">Expires soon</Badge>}
        </p>
        <p className="wrap-anywhere text-faint text-xs leading-5">
          By {createdBy} ·{' '}
          {lastUsedAt ? (
            <>
              last used <RelativeTime at={lastUsedAt} />
            </>
          ) : (
            'never used'
          )}{' '}
          · {expired ? 'expired' : 'expires'} <RelativeTime at={expiresAt} />
        </p>
      </div>
      <GrantList grants={token.grants} />
      <Button size="sm" className="justify-self-start" onClick={() => setRevoking(true)}>
        Revoke
      </Button>
      <ConfirmDialog
        open={revoking}
        danger
        onClose={() => setRevoking(false)}
        title={`Revoke ${name}?`}
        description="Whatever uses it is refused from its next call."
        confirm="Revoke the token"
        action={revoke}
        onConfirm={() => revoke.mutate({ id })}
      />
    </li>
  )
}
