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
import { useAction } from '@/app/data/action.ts'
import { useBrokers } from '@/app/data/brokers.ts'
import { useMay } from '@/app/data/summary.ts'
import type { BrokerForms, RouteInput } from '@/lib/api/published.ts'
import type { SourceView } from '@/lib/services/sources/view.ts'
import { Checks } from './checks.tsx'
import { PATTERN_NAMES, PatternRows, readPatterns } from './patterns.tsx'
import { readSettings } from './read-settings.ts'
import { SettingFields } from './setting-fields.tsx'

type Kind = SourceView['kind']

export function SourceForm({ forms, stored }: { forms: BrokerForms; stored?: SourceView }): ReactNode {
  const router = useRouter()
  const brokers = useBrokers()
  const kinds = Object.keys(brokers) as [Kind, ...Kind[]]
  const [chosenKind, chooseKind] = useQueryState('kind', parseAsStringLiteral(kinds).withDefault(kinds[0]))
  const kind = stored?.kind ?? chosenKind
  const patternNames = PATTERN_NAMES[brokers[kind].shape]
  const test = useAction('POST /source-tests')
  const save = useAction(stored ? 'PUT /sources/{name}' : 'POST /sources', () => router.push(stored ? '/sources' : '/'))
  const error = test.error ?? save.error
  const busy = test.isPending || save.isPending || save.isSuccess

  function submit(data: FormData, submitter: HTMLElement | null): void {
    const intent = submitter?.dataset.intent
    const input = {
      name: stored?.name ?? data.get('name'),
      [kind]: readSettings(data, kind, forms[kind]),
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
                options={kinds.map((value) => ({ value, label: brokers[value].label }))}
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
        <div key={kind} className="grid gap-4 sm:grid-cols-2">
          <SettingFields path={kind} fields={forms[kind]} stored={stored?.settings} />
        </div>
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
