import type { ReactNode } from 'react'
import { load } from '@/app/data/load.ts'
import { Channels } from './channels.tsx'

export default async function ChannelsPage(): Promise<ReactNode> {
  const [channels, alerting, kinds] = await Promise.all([
    load('GET /channels', { limit: 1000 }),
    load('GET /alerting', {}),
    load('GET /channel-kinds', {}),
  ])
  return <Channels channels={channels} alerting={alerting} kinds={kinds} />
}
