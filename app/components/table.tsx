import { clsx } from 'clsx'
import Link from 'next/link'
import type { ComponentProps, ReactNode } from 'react'

const SHOWN_FROM = {
  sm: 'max-sm:hidden',
  md: 'max-md:hidden',
  lg: 'max-lg:hidden',
  xl: 'max-xl:hidden',
  wide: 'max-[84rem]:hidden',
}

interface Column {
  /** Right-aligned, with aligned digits. */
  numeric?: boolean
  /** Hidden on screens narrower than this. */
  from?: keyof typeof SHOWN_FROM
}

function cell({ numeric, from }: Column): string {
  return clsx('px-2 first:pl-4 last:pr-4', numeric ? 'text-right tabular-nums' : 'text-left', from && SHOWN_FROM[from])
}

/** Columns keep the widths given on their `Th`, so a refresh never shifts them. Those with none share the rest. */
export function Table({
  label,
  head,
  children,
  ...body
}: { label: string; head: ReactNode } & ComponentProps<'tbody'>): ReactNode {
  return (
    <table aria-label={label} className="w-full table-fixed">
      <thead>
        <tr className="border-b">{head}</tr>
      </thead>
      <tbody className="divide-y" {...body}>
        {children}
      </tbody>
    </table>
  )
}

export function Th({ numeric, from, className, ...rest }: Column & ComponentProps<'th'>): ReactNode {
  const look = 'h-9 whitespace-nowrap font-medium text-faint text-xs'
  return <th scope="col" className={clsx(cell({ numeric, from }), look, className)} {...rest} />
}

export function Tr({ className, ...rest }: ComponentProps<'tr'>): ReactNode {
  const look = 'relative has-[[data-row]:focus-visible]:bg-sunken has-[[data-row]]:hover:bg-sunken/70'
  return <tr className={clsx(look, className)} {...rest} />
}

export function Td({ numeric, from, className, ...rest }: Column & ComponentProps<'td'>): ReactNode {
  return <td className={clsx(cell({ numeric, from }), 'py-2', className)} {...rest} />
}

/** Makes its whole row a link, and a stop for the j and k keys. Other controls in the row need `relative`. */
export function RowLink({ className, ...rest }: ComponentProps<typeof Link>): ReactNode {
  const look = 'block scroll-my-24 truncate rounded-xs font-medium after:absolute after:inset-0'
  return <Link data-row prefetch={false} className={clsx(look, className)} {...rest} />
}
