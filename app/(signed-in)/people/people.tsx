'use client'

import { UserPlus, Users } from 'lucide-react'
import { useQueryStates } from 'nuqs'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { PageHeader } from '@/app/components/page-header.tsx'
import { Pager } from '@/app/components/pager.tsx'
import { useLive } from '@/app/data/live.ts'
import type { Seed } from '@/app/data/load.ts'
import { pageInput } from '@/app/data/paging.ts'
import { useSummary } from '@/app/data/summary.ts'
import type { UserView } from '@/lib/services/users/view.ts'
import { GrantsDialog, InviteDialog, LinkDialog, RemoveDialog } from './dialogs.tsx'
import { GrantList } from './grants.tsx'
import { PAGE_SIZE, pageQuery } from './query.ts'

export function People({ seed }: { seed: Seed<'GET /users'> }): ReactNode {
  const [{ page }, setQuery] = useQueryStates(pageQuery, { history: 'push' })
  const { data } = useLive(seed, pageInput(page, PAGE_SIZE))
  const [inviting, setInviting] = useState(false)
  return (
    <>
      <PageHeader
        title="People"
        description="Who may sign in, and what each may do."
        actions={
          <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
            Invite
          </Button>
        }
      />
      <Card flush>
        {data.total === 0 ? (
          <Empty icon={Users} title="Nobody has an account">
            Invite someone, or declare an OIDC provider in the config file.
          </Empty>
        ) : (
          <ul aria-label="People" className="divide-y">
            {data.items.map((user) => (
              <Person key={user.id} user={user} />
            ))}
          </ul>
        )}
        <Pager page={page} size={PAGE_SIZE} total={data.total} onPage={(page) => setQuery({ page })} />
      </Card>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </>
  )
}

const DIALOGS = { grants: GrantsDialog, link: LinkDialog, remove: RemoveDialog }

function Person({ user }: { user: UserView }): ReactNode {
  const [open, setOpen] = useState<keyof typeof DIALOGS | null>(null)
  const OpenDialog = open && DIALOGS[open]
  return (
    <li className="grid items-center gap-x-4 gap-y-2 px-4 py-3 lg:grid-cols-[1fr_1fr_18rem]">
      <div className="min-w-0">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="wrap-anywhere font-semibold">{user.email}</span>
          {useSummary().actor.name === user.email && <Badge>You</Badge>}
          {user.kind === 'invited' && <Badge tone="info">Invited</Badge>}
          {user.kind === 'oidc' && <Badge>OIDC</Badge>}
        </p>
        <p className="wrap-anywhere text-faint text-xs leading-5">
          {user.name || 'Has not chosen a password yet'}
          {user.groups.length > 0 && ` · in ${user.groups.join(', ')}`}
        </p>
      </div>
      <GrantList grants={user.grants} />
      <div className="flex flex-wrap gap-2 lg:justify-end">
        {user.kind !== 'oidc' && (
          <>
            <Button size="sm" onClick={() => setOpen('grants')}>
              Edit grants
            </Button>
            <Button size="sm" onClick={() => setOpen('link')}>
              New link
            </Button>
          </>
        )}
        <Button size="sm" onClick={() => setOpen('remove')}>
          Remove
        </Button>
      </div>
      {OpenDialog && <OpenDialog user={user} onClose={() => setOpen(null)} />}
    </li>
  )
}
