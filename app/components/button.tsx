import { clsx } from 'clsx'
import { LoaderCircle, type LucideIcon } from 'lucide-react'
import Link from 'next/link'
import type { ComponentProps, ReactNode } from 'react'

const VARIANTS = {
  primary: 'border-transparent bg-ink text-surface hover:bg-ink/85',
  secondary: 'border-line-strong/70 bg-surface text-ink shadow-xs hover:bg-sunken',
  ghost: 'border-transparent text-muted hover:bg-sunken hover:text-ink',
  danger: 'border-transparent bg-critical text-surface hover:bg-critical/90',
}

interface Look {
  variant?: keyof typeof VARIANTS
  size?: 'sm' | 'md'
  /** With no children, give the button an `aria-label`. */
  icon?: LucideIcon
  className?: string
  children?: ReactNode
}

function classes({ variant = 'secondary', size = 'md', className, children }: Look): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium text-sm transition-colors disabled:pointer-events-none disabled:opacity-50 aria-disabled:opacity-50 pointer-coarse:min-h-9',
    size === 'sm' ? 'h-7' : 'h-8',
    children ? (size === 'sm' ? 'px-2.5' : 'px-3') : 'aspect-square',
    VARIANTS[variant],
    className,
  )
}

export function Button({
  variant,
  size,
  icon,
  busy = false,
  onClick,
  className,
  children,
  ...rest
}: Look & ComponentProps<'button'> & { busy?: boolean }): ReactNode {
  const Icon = busy ? LoaderCircle : icon
  return (
    <button
      type="button"
      // Not `disabled`, which would throw the keyboard's focus back to the page.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      className={classes({ variant, size, className, children })}
      {...rest}
    >
      {Icon && <Icon className={clsx('size-3.5 shrink-0', busy && 'animate-spin')} />}
      {children}
    </button>
  )
}

export function ButtonLink({
  variant,
  size,
  icon: Icon,
  className,
  children,
  ...rest
}: Look & ComponentProps<typeof Link>): ReactNode {
  return (
    <Link className={classes({ variant, size, className, children })} {...rest}>
      {Icon && <Icon className="size-3.5 shrink-0" />}
      {children}
    </Link>
  )
}
