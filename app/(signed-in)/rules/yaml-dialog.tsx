'use client'

import type { ReactNode } from 'react'
import { CodeBlock } from '@/app/components/code-block.tsx'
import { CopyButton } from '@/app/components/copy-button.tsx'
import { Dialog } from '@/app/components/dialog.tsx'
import { ErrorBox } from '@/app/components/notice.tsx'
import { useRoute } from '@/app/data/live.ts'
import type { RouteInput } from '@/lib/api/published.ts'

/** The given rules, or else all that are stored. */
export function YamlDialog({ rules, onClose }: RouteInput<'POST /rule-exports'> & { onClose(): void }): ReactNode {
  const { data, error } = useRoute('POST /rule-exports', { rules }, { everyMs: false })
  return (
    <Dialog
      open
      onClose={onClose}
      width="lg"
      title="Rules as YAML"
      description="Paste this into the config file to keep the rules in version control."
    >
      <div className="relative min-h-24">
        <ErrorBox error={error} />
        {data && (
          <>
            <CopyButton size="sm" className="absolute top-2 right-2" text={data.yaml}>
              Copy
            </CopyButton>
            <CodeBlock text={data.yaml} />
          </>
        )}
      </div>
    </Dialog>
  )
}
