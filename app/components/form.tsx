'use client'

import { clsx } from 'clsx'
import { Search } from 'lucide-react'
import { type ComponentProps, createContext, type ReactNode, use, useEffect, useId, useRef } from 'react'
import { ApiError } from '@/lib/api/client.ts'
import type { FieldError } from '@/lib/errors.ts'

const FieldErrors = createContext<FieldError[]>([])
const Control = createContext<{ id?: string; name?: string; 'aria-describedby'?: string; 'aria-invalid'?: true }>({})

export interface FormProps extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  /** The latest failure. Each `Field` shows the part of it that is about its own path. */
  error?: Error | null
  onSubmit(data: FormData, submitter: HTMLElement | null): void
}

/** The server is the only validator, so the browser and the config file refuse the same things in the same words. */
export function Form({ error, onSubmit, className, ...rest }: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null)
  useEffect(() => {
    if (error) form.current?.querySelector<HTMLElement>('[aria-invalid]')?.focus()
  }, [error])
  return (
    <FieldErrors value={(error instanceof ApiError && error.problem.errors) || []}>
      <form
        ref={form}
        // Submitted before its script has loaded, a form would otherwise put its passwords in the URL.
        method="post"
        noValidate
        className={clsx('flex flex-col gap-4', className)}
        onSubmit={(event) => {
          event.preventDefault()
          onSubmit(new FormData(event.currentTarget), (event.nativeEvent as SubmitEvent).submitter)
        }}
        {...rest}
      />
    </FieldErrors>
  )
}

/** A field's text, or undefined if it was left empty. */
export function textOf(data: FormData, name: string): string | undefined {
  const value = data.get(name)
  return typeof value === 'string' && value !== '' ? value : undefined
}

export interface FieldProps {
  /** The dotted path of this value in the request, such as `kafka.brokers`. It also names the control inside. */
  name: string
  label: ReactNode
  hint?: ReactNode
  optional?: boolean
  className?: string
  children: ReactNode
}

export function Field({ name, label, hint, optional, className, children }: FieldProps): ReactNode {
  const id = useId()
  const error = use(FieldErrors).find(({ path }) => path === name || path.startsWith(`${name}.`))
  const note = error?.message ?? hint
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1.5', className)}>
      <div className="flex items-baseline gap-2">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-faint text-xs">optional</span>}
      </div>
      <Control value={{ id, name, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': error && true }}>
        {children}
      </Control>
      {note && (
        <p id={`${id}-note`} className={clsx('text-xs', error ? 'font-medium text-critical' : 'text-faint')}>
          {note}
        </p>
      )}
    </div>
  )
}

// 16 px on a touch screen, below which iOS zooms in on focus.
const CONTROL =
  'min-w-0 rounded-md border border-line-strong/80 bg-surface px-2.5 text-ink shadow-xs -outline-offset-1 placeholder:text-faint/80 disabled:bg-sunken disabled:text-muted aria-invalid:border-critical pointer-coarse:text-[16px]'

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  const look = clsx(CONTROL, 'h-8 pointer-coarse:h-9', className)
  return <input autoComplete="off" spellCheck={false} className={look} {...use(Control)} {...rest} />
}

export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  const look = clsx(CONTROL, 'py-1.5', className)
  return <textarea rows={3} spellCheck={false} className={look} {...use(Control)} {...rest} />
}

export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <select
      className={clsx(CONTROL, 'chevron h-8 truncate pr-7 pointer-coarse:h-9', className)}
      {...use(Control)}
      {...rest}
    />
  )
}

export function Checkbox({
  label,
  hint,
  ...rest
}: { label: ReactNode; hint?: ReactNode } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="flex items-start gap-2">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0" {...rest} />
      <span className="min-w-0">
        <span className="font-medium">{label}</span>
        {hint && <span className="block text-faint text-xs">{hint}</span>}
      </span>
    </label>
  )
}

/** A page's filter box. The / key focuses it. */
export function SearchInput({ label, className, ...rest }: { label: string } & ComponentProps<'input'>): ReactNode {
  return (
    <div className={clsx('relative min-w-0', className)}>
      <Search className="pointer-events-none absolute inset-y-0 left-2.5 my-auto size-3.5 text-faint" />
      <Input type="search" aria-label={label} placeholder={label} maxLength={200} className="w-full pl-8" {...rest} />
    </div>
  )
}
