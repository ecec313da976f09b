import { clsx } from 'clsx'
import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { StatusLook } from '@/app/components/status.tsx'
import { TONE_TEXT } from '@/app/components/tone.ts'
import type { RouteOutput } from '@/lib/api/published.ts'

type TestResult = RouteOutput<'POST /source-tests'>

const RESULTS: Record<TestResult['checks'][number]['result'], StatusLook> = {
  passed: { word: 'Passed', tone: 'good', icon: CircleCheck },
  warning: { word: 'Warning', tone: 'warning', icon: TriangleAlert },
  failed: { word: 'Failed', tone: 'critical', icon: CircleX },
}

/** Each step of a connection test, with the fix for any that did not pass. */
export function Checks({ result }: { result: TestResult }): ReactNode {
  return (
    <div role="status" className="rounded-lg border">
      <p className="border-b px-3 py-2 font-semibold">{result.ok ? 'The connection works' : 'The connection failed'}</p>
      <ol className="flex flex-col gap-2.5 p-3">
        {result.checks.map((check) => {
          const { word, tone, icon: Icon } = RESULTS[check.result]
          const said = check.result === 'passed' ? check.detail : check.problem.message
          return (
            <li key={check.name + said} className="flex gap-2.5">
              <Icon role="img" aria-label={word} className={clsx('mt-0.5 size-4 shrink-0', TONE_TEXT[tone])} />
              <div className="wrap-anywhere min-w-0">
                <span className="mr-2 font-medium">{check.name}</span>{' '}
                <span className={check.result === 'passed' ? 'text-muted' : TONE_TEXT[tone]}>{said}</span>
                {check.result !== 'passed' && <p>{check.problem.fix}</p>}
              </div>
            </li>
          )
        })}
      </ol>
    </div>
  )
}
