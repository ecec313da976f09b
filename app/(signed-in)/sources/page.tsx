import type { ReactNode } from 'react'
import { Sources } from './sources.tsx'

export default function SourcesPage(): ReactNode {
  return <Sources />
}
