import { clsx } from 'clsx'
import type { ReactNode } from 'react'

export interface CardProps {
  title?: ReactNode
  description?: ReactNode
  actions?: ReactNode
  /** No padding around the children, for a table or a list. */
  flush?: boolean
  id?: string
  className?: string
  children: ReactNode
}

export function Card({ title, description, actions, flush, id, className, children }: CardProps): ReactNode {
  return (
    <section id={id} className={clsx('min-w-0 scroll-mt-16 overflow-clip rounded-lg border bg-surface', className)}>
      {title && (
        <div className={clsx('flex flex-wrap items-center gap-x-4 gap-y-2 px-4 pt-3', flush && 'border-b pb-3')}>
          <div className="min-w-0 grow basis-40">
            <h2 className="font-semibold">{title}</h2>
            {description && <p className="text-faint text-xs leading-5">{description}</p>}
          </div>
          {actions && <div className="flex min-w-0 flex-wrap items-center gap-2">{actions}</div>}
        </div>
      )}
      {flush ? children : <div className={clsx('p-4', title && 'pt-3')}>{children}</div>}
    </section>
  )
}

/** Labels and values in two columns. */
export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5">{children}</dl>
}

export function Fact({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-faint">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  )
}
