'use client'

import { Check, Copy } from 'lucide-react'
import { type ComponentProps, type ReactNode, useState } from 'react'
import { Button } from './button.tsx'
import { Dialog } from './dialog.tsx'
import { Textarea } from './form.tsx'

export function CopyButton({
  text,
  icon = Copy,
  ...rest
}: { text: string | (() => string) } & ComponentProps<typeof Button>): ReactNode {
  const [copied, setCopied] = useState(false)
  const [byHand, setByHand] = useState<string | null>(null)

  async function copy(): Promise<void> {
    const value = typeof text === 'string' ? text : text()
    try {
      await navigator.clipboard.writeText(value)
      setCopied(true)
      setTimeout(() => setCopied(false), 1500)
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      setByHand(value)
    }
  }

  return (
    <>
      <Button icon={copied ? Check : icon} onClick={copy} {...rest} />
      <span role="status" className="sr-only">
        {copied && 'Copied'}
      </span>
      <Dialog open={byHand !== null} onClose={() => setByHand(null)} title="Copy this text">
        <Textarea
          readOnly
          aria-label="Text to copy"
          value={byHand ?? ''}
          className="w-full"
          onFocus={(event) => event.target.select()}
        />
      </Dialog>
    </>
  )
}
