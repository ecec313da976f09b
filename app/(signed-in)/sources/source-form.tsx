'use client'

import { useRouter } from 'next/navigation'
import { parseAsStringLiteral, useQueryState } from 'nuqs'
import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { Card } from '@/app/components/card.tsx'
import { Disclosure } from '@/app/components/disclosure.tsx'
import { Checkbox, Field, Form, Input } from '@/app/components/form.tsx'
import { ErrorBox, Notice } from '@/app/components/notice.tsx'
import { Segmented } from '@/app/components/segmented.tsx'
import { SOURCE_KIND } from '@/app/components/status.tsx'
import { useAction } from '@/app/data/action.ts'
import { useMay } from '@/app/data/summary.ts'
import type { RouteInput } from '@/lib/api/published.ts'
import type { SourceView } from '@/lib/services/sources/view.ts'
import { Checks } from './checks.tsx'
import { KINDS } from './kinds.ts'
import { PatternRows, readPatterns } from './patterns.tsx'

const KIND_NAMES = Object.keys(KINDS) as SourceView['kind'][]

export function SourceForm({ stored }: { stored?: SourceView }): ReactNode {
  const router = useRouter()
  const [chosenKind, chooseKind] = useQueryState('kind', parseAsStringLiteral(KIND_NAMES).withDefault('kafka'))
  const kind = stored?.kind ?? chosenKind
  const { Fields, read, patternNames } = KINDS[kind]
  const test = useAction('POST /source-tests')
  const save = useAction(stored ? 'PUT /sources/{name}' : 'POST /sources', () => router.push(stored ? '/sources' : '/'))
  const error = test.error ?? save.error
  const busy = test.isPending || save.isPending || save.isSuccess

  function submit(data: FormData, submitter: HTMLElement | null): void {
    const intent = submitter?.dataset.intent
    const input = {
      name: stored?.name ?? data.get('name'),
      [kind]: read(data),
      include: readPatterns(data, 'include', patternNames),
      exclude: readPatterns(data, 'exclude', patternNames),
      readOnly: data.has('readOnly'),
    } as RouteInput<'POST /sources'>
    save.reset()
    if (intent === 'save-untested') save.mutate(input)
    else test.mutate(input, { onSuccess: ({ ok }) => ok && intent !== 'test' && save.mutate(input) })
  }

  if (!useMay('admin')) return <Notice title="Only an admin can connect or change a source." />
  return (
    <Card>
      <Form error={error} onSubmit={submit}>
        {!stored && (
          <>
            <div>
              <Segmented
                label="Kind of broker"
                value={kind}
                options={KIND_NAMES.map((value) => ({ value, label: SOURCE_KIND[value] }))}
                onChange={(next) => {
                  test.reset()
                  save.reset()
                  void chooseKind(next)
                }}
              />
            </div>
            <Field name="name" label="Name" hint="Rules and alerts refer to the source by this.">
              <Input placeholder="production" />
            </Field>
          </>
        )}
        <Fields stored={stored?.settings} />
        <Disclosure summary="Watch only some flows" open={Boolean(stored?.include.length || stored?.exclude.length)}>
          <p className="text-muted">
            A flow is watched if it matches an include and no exclude. In a pattern, * stands for any text.
          </p>
          {(['include', 'exclude'] as const).map((list) => (
            <PatternRows key={kind + list} list={list} names={patternNames} stored={stored?.[list] ?? []} />
          ))}
        </Disclosure>
        <Checkbox
          name="readOnly"
          label="Read-only"
          hint="Nobody can re-drive from it, or change its broker in any other way."
          defaultChecked={stored?.readOnly}
        />
        <ErrorBox error={error} />
        {test.data && <Checks result={test.data} />}
        <div className="flex flex-wrap gap-2 border-t pt-4">
          <Button type="submit" variant="primary" busy={busy}>
            {stored ? 'Save' : 'Connect'}
          </Button>
          <Button type="submit" data-intent="test" disabled={busy}>
            Test connection
          </Button>
          {test.data?.ok === false && (
            <Button type="submit" variant="ghost" data-intent="save-untested" disabled={busy}>
              Save anyway
            </Button>
          )}
        </div>
      </Form>
    </Card>
  )
}
