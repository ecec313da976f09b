'use client'

import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Checkbox, Field, Input, Select, textOf } from '@/app/components/form.tsx'
import { globsOf, grantInWords, ROLES, type Role } from '@/lib/access/grants.ts'
import type { Grant } from '@/lib/config/access.ts'

const ROLE_WORDS: Record<Role, string> = {
  viewer: 'Sees lag and alerts, and no payloads.',
  operator: 'Also reads payloads, re-drives, discards, acknowledges and silences.',
  admin: 'Also changes sources, rules, channels and people, and reads the audit log.',
}

const NAMES = { source: 'Source', group: 'Group', topic: 'Topic', vhost: 'Vhost', queue: 'Queue' }

export function GrantList({ grants }: { grants: Grant[] }): ReactNode {
  if (grants.length === 0) return <span className="text-faint">No access</span>
  return (
    <ul>
      {[...new Set(grants.map(grantInWords))].map((words) => (
        <li key={words} className="wrap-anywhere first-letter:uppercase">
          {words}
        </li>
      ))}
    </ul>
  )
}

export function readGrants(data: FormData): Grant[] {
  const grants: Grant[] = []
  for (let at = 'grants.0'; data.has(`${at}.role`); at = `grants.${grants.length}`) {
    const globs = Object.keys(NAMES).map((name) => [name, textOf(data, `${at}.match.${name}`)?.trim() || undefined])
    const match = Object.fromEntries(globs)
    grants.push({
      role: data.get(`${at}.role`) as Role,
      // A limit that is ticked and left empty is sent to be refused, and not taken for no limit.
      match: globsOf(match).length > 0 ? match : data.has(`${at}.match.source`) ? { source: '' } : undefined,
      unmask: data.has(`${at}.unmask`) || undefined,
    })
  }
  return grants
}

/** Read back with `readGrants`. */
export function GrantFields({ initial }: { initial: Grant[] }): ReactNode {
  const [rows, setRows] = useState(initial.map((grant, key) => ({ key, grant })))
  const add = (): void => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, grant: { role: 'viewer' } }])
  return (
    <div className="flex flex-col items-start gap-2">
      {rows.map(({ key, grant }, index) => (
        <GrantRow
          key={key}
          index={index}
          grant={grant}
          onRemove={rows.length > 1 ? () => setRows(rows.toSpliced(index, 1)) : undefined}
        />
      ))}
      <Button size="sm" variant="ghost" icon={Plus} onClick={add}>
        Add a grant
      </Button>
    </div>
  )
}

function GrantRow({ index, grant, onRemove }: { index: number; grant: Grant; onRemove?: () => void }): ReactNode {
  const [role, setRole] = useState(grant.role)
  const [limited, setLimited] = useState(globsOf(grant.match).length > 0)
  const at = `grants.${index}`
  return (
    <fieldset
      aria-label={`Grant ${index + 1}`}
      className="relative flex w-full min-w-0 flex-col gap-3 rounded-lg border p-3"
    >
      <Field name={`${at}.role`} label="Role" hint={ROLE_WORDS[role]}>
        <Select className="w-40" value={role} onChange={({ target }) => setRole(target.value as Role)}>
          {ROLES.map((each) => (
            <option key={each} value={each}>
              {each.charAt(0).toUpperCase() + each.slice(1)}
            </option>
          ))}
        </Select>
      </Field>
      {role !== 'viewer' && (
        <Checkbox name={`${at}.unmask`} label="May unmask secrets in payloads" defaultChecked={grant.unmask} />
      )}
      {role !== 'admin' && (
        <Checkbox
          label="Only for some flows and DLQs"
          hint={
            limited &&
            'All that you fill in must match, and * stands for any text. A Kafka DLQ has a topic and no group.'
          }
          checked={limited}
          onChange={({ target }) => setLimited(target.checked)}
        />
      )}
      {role !== 'admin' && limited && (
        <div className="grid grid-cols-2 gap-2 sm:grid-cols-5">
          {Object.entries(NAMES).map(([name, label]) => (
            <Field key={name} name={`${at}.match.${name}`} label={label}>
              <Input placeholder="any" defaultValue={grant.match?.[name as keyof typeof NAMES]} />
            </Field>
          ))}
        </div>
      )}
      {onRemove && (
        <Button
          size="sm"
          variant="ghost"
          icon={X}
          aria-label="Remove this grant"
          className="absolute top-2 right-2"
          onClick={onRemove}
        />
      )}
    </fieldset>
  )
}
