'use client'

import { clsx } from 'clsx'
import { Command } from 'cmdk'
import { Globe, Inbox, type LucideIcon, MousePointerClick, SunMoon } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { ErrorBox } from '@/app/components/notice.tsx'
import { FLOW_STATUS } from '@/app/components/status.tsx'
import { TONE_TEXT, type Tone } from '@/app/components/tone.ts'
import { useRoute } from '@/app/data/live.ts'
import { pageInput } from '@/app/data/paging.ts'
import { useMay } from '@/app/data/summary.ts'
import { useZone } from '@/app/data/zone.tsx'
import { ACTIONS, PAGES } from './pages.ts'
import { useThemeSwitch } from './preferences.tsx'

interface Entry {
  id: string
  label: string
  note?: string
  icon: LucideIcon
  tone?: Tone
  run(): void
}

/** The buttons in the page's header. Each opens a form or a preview, so none changes anything by itself. */
function actionsOnPage(): Entry[] {
  const controls = document.querySelectorAll<HTMLElement>('[data-actions] > :is(a, button:enabled)')
  return [...controls].map((control, index) => ({
    id: `control-${index}`,
    label: control.ariaLabel ?? control.textContent,
    icon: MousePointerClick,
    // Once the palette has closed and given the focus back.
    run: () => setTimeout(() => control.click()),
  }))
}

export function Palette({ onDone }: { onDone(): void }): ReactNode {
  const router = useRouter()
  const zone = useZone()
  const switchTheme = useThemeSwitch()
  const [text, setText] = useState('')
  const [chosen, setChosen] = useState('')
  const [onPage] = useState(actionsOnPage)
  const [operator, admin] = [useMay('operator'), useMay('admin')]
  const q = text.trim()
  const flows = useRoute('GET /flows', { q, ...pageInput(1, q ? 8 : 4) }, { everyMs: false })
  const dlqs = useRoute('GET /dlqs', { q, limit: 4 }, { everyMs: false, enabled: q !== '' })

  const link = (href: string): Pick<Entry, 'id' | 'run'> => ({ id: href, run: () => router.push(href) })
  const words = q.toLowerCase().split(/\s+/)
  const matches = ({ label }: Entry): boolean => words.every((word) => label.toLowerCase().includes(word))
  // Until the server has answered, Enter must not open what matched the text before.
  const current =
    ({ outdated }: { outdated: boolean }): ((entry: Entry) => boolean) =>
    (entry: Entry): boolean =>
      !outdated || matches(entry)
  const groups: Record<string, Entry[]> = {
    'On this page': onPage.filter(matches),
    Flows: (flows.data?.items ?? [])
      .map(({ id, name, source, status }) => ({
        ...link(`/flows/${id}`),
        label: name,
        note: `${FLOW_STATUS[status].word} · ${source}`,
        icon: FLOW_STATUS[status].icon,
        tone: FLOW_STATUS[status].tone,
      }))
      .filter(current(flows)),
    DLQs: (q ? (dlqs.data?.items ?? []) : [])
      .map(({ id, name, source }) => ({
        ...link(`/dlqs/${id}`),
        label: name,
        note: source,
        icon: Inbox,
      }))
      .filter(current(dlqs)),
    Pages: PAGES.filter(({ forAdmins }) => admin || !forAdmins)
      .map(({ href, label, icon }) => ({ ...link(href), label, icon }))
      .filter(matches),
    Actions: [
      ...ACTIONS.filter(({ role }) => ({ viewer: true, operator, admin })[role]).map(({ href, label, icon }) => ({
        ...link(href),
        label,
        icon,
      })),
      { id: 'theme', label: 'Switch theme: light or dark', icon: SunMoon, run: switchTheme },
      { id: 'zone', label: `Show ${zone.utc ? 'local time' : 'UTC'}`, icon: Globe, run: () => zone.setUtc(!zone.utc) },
    ].filter(matches),
  }
  const ids = Object.values(groups).flatMap((entries) => entries.map(({ id }) => id))

  return (
    <Command
      label="Find a flow, DLQ or action"
      shouldFilter={false}
      vimBindings={false}
      loop
      value={ids.includes(chosen) ? chosen : (ids[0] ?? '')}
      onValueChange={setChosen}
    >
      <Command.Input
        autoFocus
        value={text}
        onValueChange={setText}
        maxLength={200}
        placeholder="A group, topic, queue or action"
        className="h-10 w-full rounded-md border border-line-strong px-3 text-[16px] -outline-offset-1 placeholder:text-faint"
      />
      <Command.List className="-mx-2 mt-2 max-h-[55vh] overflow-y-auto">
        {Object.entries(groups).map(
          ([heading, entries]) =>
            entries.length > 0 && (
              <Command.Group
                key={heading}
                heading={<span className="block px-2 pt-2 pb-1 font-medium text-faint text-xs">{heading}</span>}
              >
                {entries.map(({ id, label, note, icon: Icon, tone, run }) => (
                  <Command.Item
                    key={id}
                    value={id}
                    onSelect={() => {
                      run()
                      onDone()
                    }}
                    className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2 aria-selected:bg-sunken"
                  >
                    <Icon className={clsx('size-4 shrink-0', tone ? TONE_TEXT[tone] : 'text-muted')} />
                    <span className="grow truncate">{label}</span>
                    <span className="max-w-[40%] shrink-0 truncate text-faint text-xs">{note}</span>
                  </Command.Item>
                ))}
              </Command.Group>
            ),
        )}
      </Command.List>
      {ids.length === 0 && !flows.outdated && (
        <p className="py-6 text-center text-muted">Nothing has that in its name.</p>
      )}
      <ErrorBox error={flows.error} />
    </Command>
  )
}
