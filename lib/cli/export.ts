import { UserError } from '../errors.ts'
import { Remote, type RemoteOptions } from './remote.ts'
import { EXIT } from './terminal.ts'

export interface ExportOptions extends RemoteOptions {
  source?: string
  flow?: string[]
  from: string
  to: string
  output?: string
}

export async function exportSamples(words: string[], options: ExportOptions): Promise<number> {
  const { source, flow: ids, from, to, output } = options
  const bytes = await new Remote(options).download(
    'GET /samples',
    { source, ids, q: words.join(' '), from, to },
    output,
  )
  if (bytes === 0)
    throw new UserError(
      'not-found',
      'No sample is stored for that time. They are kept for 24 hours, and around an incident for 90 days.',
    )
  return EXIT.done
}
