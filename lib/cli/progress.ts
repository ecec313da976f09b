import { formatCount } from '../lag/words.ts'
import type { JobView } from '../services/jobs/view.ts'
import { safeLine } from './terminal.ts'

const BAR_WIDTH = 24
const LOG_EVERY_MS = 5000
const CLEAR_LINE = '\r\x1b[K'

export interface Progress {
  show(job: Pick<JobView, 'kind' | 'state' | 'reason' | 'counts'>): void
  end(): void
}

/** A bar that redraws itself on a terminal, and a line every few seconds in a log. */
export function createProgress(out: { write(text: string): unknown; isTTY?: boolean; columns?: number }): Progress {
  let loggedAtMs = Date.now()
  return {
    show({ kind, state, reason, counts }) {
      const settled = counts.succeeded + counts.failed + counts.skipped
      const note = reason ?? (state === 'queued' ? 'waiting its turn' : '')
      const words = safeLine(`${formatCount(settled)} of ${formatCount(counts.total)}  ${note}`.trim())
      if (out.isTTY) {
        const bar = '█'
          .repeat(Math.floor(BAR_WIDTH * Math.min(1, settled / (counts.total || 1))))
          .padEnd(BAR_WIDTH, '░')
        // A line that wrapped could not be drawn over.
        out.write(CLEAR_LINE + `${kind} ${bar} ${words}`.slice(0, (out.columns || 80) - 1))
      } else if (Date.now() - loggedAtMs >= LOG_EVERY_MS) {
        loggedAtMs = Date.now()
        out.write(`${kind}: ${words}\n`)
      }
    },
    end() {
      if (out.isTTY) out.write(CLEAR_LINE)
    },
  }
}
