'use client'

import { clsx } from 'clsx'
import { Archive, CircleCheck, RotateCcw, SearchX } from 'lucide-react'
import type { SetValues } from 'nuqs'
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react'
import { Badge } from '@/app/components/badge.tsx'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { CursorPager } from '@/app/components/cursor-pager.tsx'
import { Empty } from '@/app/components/empty.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { StatusBadge } from '@/app/components/status.tsx'
import { RelativeTime } from '@/app/components/time.tsx'
import { useRefuses } from '@/app/data/brokers.ts'
import type { Live } from '@/app/data/live.ts'
import { usePauseForRows } from '@/app/data/pause.tsx'
import type { Steady } from '@/app/data/steady.ts'
import type { RouteOutput } from '@/lib/api/published.ts'
import { formatCount } from '@/lib/lag/words.ts'
import type { DlqView, MessageView } from '@/lib/services/dlqs/view.ts'
import { ExportButton } from './export-dialog.tsx'
import { type InboxQuery, type Intent, type inboxQuery, NO_SEARCH, type Selection } from './query.ts'
import { SearchBar } from './search-bar.tsx'
import { CLOSED_STATE, shortException } from './words.ts'

interface MessagesProps {
  dlq: DlqView
  live: Live<RouteOutput<'GET /dlqs/{id}/messages'>>
  steady: Steady<MessageView>
  filters: Selection
  query: InboxQuery
  setQuery: SetValues<typeof inboxQuery>
  onAsk(intent: Intent): void
}

export function Messages({ dlq, live, steady, filters, query, setQuery, onAsk }: MessagesProps): ReactNode {
  const { total, totalIsExact, nextCursor } = live.data
  const openIds = steady.rows.filter((row) => row.state === 'open' && !steady.hasLeft(row)).map(({ id }) => id)
  const ticks = useTicks(openIds, JSON.stringify(filters))
  usePauseForRows(ticks.ids.size)
  const filtered = Object.keys(filters).length > 0
  const found = `${totalIsExact ? '' : 'at least '}${formatCount(total, 'dead letter')}`
  const scope = ticks.ids.size > 0 ? 'selected' : filtered ? 'matching' : 'all'
  const select = { selected: { ids: [...ticks.ids] }, matching: filters, all: { all: true } }[scope]
  const refuses = useRefuses(dlq.source)
  const clear = (): unknown => setQuery({ ...NO_SEARCH, cause: null })

  return (
    <Card flush>
      <SearchBar query={query} setQuery={setQuery} />
      <div className="flex min-h-11 flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-1.5">
        <input
          type="checkbox"
          aria-label="Select all on this page"
          className="size-4"
          disabled={openIds.length === 0}
          checked={openIds.length > 0 && openIds.every((id) => ticks.ids.has(id))}
          onChange={(event) => ticks.set(openIds, event.target.checked)}
        />
        <h2 className="font-semibold tabular-nums first-letter:uppercase">
          {ticks.ids.size > 0 ? `${formatCount(ticks.ids.size)} selected` : found}
        </h2>
        {scope !== 'all' && (
          <button type="button" className="link" onClick={ticks.ids.size > 0 ? ticks.clear : clear}>
            {ticks.ids.size > 0 ? 'Clear' : 'Show all'}
          </button>
        )}
        {(total > 0 || scope === 'selected') && (
          <div className="ml-auto flex gap-1">
            {scope !== 'selected' && <ExportButton dlq={dlq} filters={filters} closed={query.closed} found={found} />}
            <Button
              size="sm"
              variant="ghost"
              icon={Archive}
              aria-label={`Discard ${scope}`}
              disabled={refuses('discard')}
              onClick={() => onAsk({ kind: 'discard', select })}
            >
              <span className="@max-2xl:hidden">Discard {scope}</span>
            </Button>
            {scope !== 'all' && (
              <Button
                size="sm"
                icon={RotateCcw}
                disabled={refuses('redrive')}
                onClick={() => onAsk({ kind: 'redrive', select })}
              >
                Re-drive {scope}
              </Button>
            )}
          </div>
        )}
      </div>
      <div className="p-3 empty:hidden">
        <ErrorBox error={live.outdated ? live.error : null} />
      </div>
      <ul aria-label="Dead letters" aria-busy={live.outdated} className="divide-y" {...steady.holdProps}>
        {steady.rows.map((message) => (
          <Message
            key={message.id}
            message={message}
            left={steady.hasLeft(message)}
            shown={message.id === query.message}
            ticked={ticks.ids.has(message.id)}
            onTick={(extend) => ticks.toggle(message.id, extend)}
            onShow={() => setQuery({ message: message.id }, { history: query.message ? 'replace' : 'push' })}
          />
        ))}
      </ul>
      {steady.rows.length === 0 &&
        (filtered || query.after.length > 0 ? (
          <Empty icon={SearchX} title="No dead letter matches">
            {nextCursor
              ? 'Not among those searched so far. The next page goes on from here.'
              : 'A search looks at keys, bodies, headers and errors, in any case.'}
          </Empty>
        ) : (
          <Empty icon={CircleCheck} title="Nothing left to deal with">
            Every dead letter that Lagwise has read here has been re-driven or discarded, or has left the DLQ.
          </Empty>
        ))}
      <CursorPager trail={query.after} nextCursor={nextCursor} onTrail={(after) => setQuery({ after })} />
    </Card>
  )
}

interface Ticks {
  ids: ReadonlySet<string>
  set(ids: string[], ticked: boolean): void
  /** With `extend`, everything from the row last toggled to this one. */
  toggle(id: string, extend: boolean): void
  clear(): void
}

/** Ticks last from page to page, and go when the filters change: nobody should send what they can no longer see. */
function useTicks(listed: string[], view: string): Ticks {
  const [ticked, setTicked] = useState({ view, ids: new Set<string>() })
  const anchor = useRef('')
  if (ticked.view !== view) setTicked({ view, ids: new Set() })
  const set: Ticks['set'] = (changed, on) => {
    const ids = on ? [...ticked.ids, ...changed] : [...ticked.ids].filter((id) => !changed.includes(id))
    setTicked({ view, ids: new Set(ids) })
  }
  return {
    ids: ticked.ids,
    set,
    toggle(id, extend) {
      const ends = [listed.indexOf(id), listed.indexOf(extend && listed.includes(anchor.current) ? anchor.current : id)]
      anchor.current = id
      set(listed.slice(Math.min(...ends), Math.max(...ends) + 1), !ticked.ids.has(id))
    },
    clear: () => setTicked({ view, ids: new Set() }),
  }
}

interface MessageProps {
  message: MessageView
  left: boolean
  shown: boolean
  ticked: boolean
  onTick(extend: boolean): void
  onShow(): void
}

function Message({ message, left, shown, ticked, onTick, onShow }: MessageProps): ReactNode {
  const { id, state, exception, error, key, body, failedAt, redrives } = message
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key.toLowerCase() === 'x' && !event.ctrlKey && !event.metaKey) onTick(event.shiftKey)
  }
  return (
    <li
      className={clsx(
        'relative flex h-14.5 items-center gap-3 px-4',
        shown ? 'bg-accent/8 shadow-[inset_2px_0_var(--accent)]' : ticked ? 'bg-sunken' : 'hover:bg-sunken/70',
      )}
    >
      <label className="relative z-1 -mr-3 -ml-4 flex items-center self-stretch pr-3 pl-4">
        <input
          type="checkbox"
          aria-label={`Select dead letter ${id}`}
          className="size-4"
          disabled={left || state !== 'open'}
          checked={ticked}
          onChange={({ nativeEvent }) => onTick(nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)}
        />
      </label>
      <div className="min-w-0 grow">
        <div className="flex items-center gap-2">
          <button
            type="button"
            data-row
            data-message={id}
            aria-current={shown}
            onClick={onShow}
            onKeyDown={onKeyDown}
            className="scroll-my-24 truncate rounded-xs after:absolute after:inset-0"
          >
            {exception && <span className="mr-1 font-medium">{shortException(exception)} </span>}
            <span className={exception ? 'text-muted' : 'font-medium'}>
              {error ?? (!exception && 'No error given')}
            </span>
          </button>
          {left && <Badge>No longer in this list</Badge>}
          {state !== 'open' && <StatusBadge look={CLOSED_STATE[state]} />}
          {state === 'open' && redrives > 0 && <Badge tone="warning">Came back {redrives}×</Badge>}
          <span className="ml-auto shrink-0 text-faint text-xs">{failedAt && <RelativeTime at={failedAt} />}</span>
        </div>
        <p className="truncate font-mono text-faint text-xs leading-5">
          {key.text && <span className="mr-3 text-muted">{key.text}</span>}
          {body.text || `${body.format} body`}
        </p>
      </div>
    </li>
  )
}
