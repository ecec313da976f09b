import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { Quantity, Unknown } from '@/app/components/figure.tsx'
import { Explained } from '@/app/components/tooltip.tsx'
import { formatCount, formatSeconds } from '@/lib/lag/words.ts'
import type { IncidentView } from '@/lib/services/incidents/view.ts'
import { overSlaInWords } from '@/lib/services/incidents/words.ts'

/** What an incident came to, in the figures that a review asks for first. */
export function Outcome({ incident }: { incident: IncidentView }): ReactNode {
  const { seconds, resolvedAt, firedAt, slaSeconds, overSla, peak, acknowledged, cause } = incident
  const over = overSla && overSlaInWords(overSla)
  const toAcknowledge = acknowledged && (Date.parse(acknowledged.at) - Date.parse(firedAt)) / 1000
  return (
    <section aria-label="Outcome" className="divide-y rounded-lg border bg-surface">
      <dl className="grid grid-cols-2 gap-x-4 gap-y-3 px-4 py-3.5 sm:grid-cols-3 md:grid-cols-5">
        {over && (
          <Tile
            label={`Over the SLA of ${formatSeconds(slaSeconds ?? 0)}`}
            tip="For how long the oldest message had waited longer than the SLA."
            text={overSla.seconds === null ? null : over.figure}
            urgent={Boolean(overSla.seconds)}
          />
        )}
        <Tile
          label={resolvedAt ? 'Lasted' : 'Open for'}
          tip="From the first sign of trouble until its last alert resolved."
          text={formatSeconds(seconds)}
        />
        {peak && (
          <>
            <Tile
              label="Longest wait"
              tip="The longest that the oldest message was seen to have waited."
              text={peak.waitingSeconds === null ? null : formatSeconds(peak.waitingSeconds)}
            />
            <Tile
              label="Largest backlog"
              tip="The most unprocessed messages seen."
              text={peak.backlog === null ? null : formatCount(peak.backlog)}
            />
          </>
        )}
        <Tile
          label="Acknowledged after"
          tip="From when it fired until someone acknowledged it in Lagwise."
          text={toAcknowledge === null ? (resolvedAt ? 'never' : 'not yet') : formatSeconds(toAcknowledge)}
        />
      </dl>
      {(cause || over?.caveat) && (
        <div className="wrap-anywhere flex flex-col gap-1 px-4 py-2.5">
          {over?.caveat && <p className="text-unknown">{over.caveat}</p>}
          {cause && (
            <p>
              <span className="text-faint">Diagnosis at the time:</span> {cause}
            </p>
          )}
        </div>
      )}
    </section>
  )
}

interface TileProps {
  label: string
  tip: string
  /** Null is unknown. */
  text: string | null
  urgent?: boolean
}

function Tile({ label, tip, text, urgent }: TileProps): ReactNode {
  return (
    <div>
      <dt className="text-faint">
        <Explained term tip={tip}>
          {label}
        </Explained>
      </dt>
      <dd
        className={clsx(
          'font-semibold text-xl tabular-nums leading-8 tracking-tight xl:text-2xl',
          urgent && 'text-critical',
        )}
      >
        {text === null ? <Unknown /> : <Quantity text={text} />}
      </dd>
    </div>
  )
}
