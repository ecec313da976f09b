import type { ReactNode } from 'react'
import { Button } from '@/app/components/button.tsx'
import { CodeBlock } from '@/app/components/code-block.tsx'
import { CopyButton } from '@/app/components/copy-button.tsx'
import { DialogActions } from '@/app/components/dialog.tsx'

/** A link or token, of which the server keeps only a hash. */
export function ShownOnce({
  secret,
  onDone,
  children,
}: {
  secret: string
  onDone(): void
  children: ReactNode
}): ReactNode {
  return (
    <div className="flex flex-col gap-3">
      <p className="wrap-anywhere text-muted">{children} Copy it now: it is not shown again.</p>
      <CodeBlock text={secret} />
      <DialogActions>
        <Button onClick={onDone}>Done</Button>
        <CopyButton variant="primary" text={secret} autoFocus>
          Copy
        </CopyButton>
      </DialogActions>
    </div>
  )
}
