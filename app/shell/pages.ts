import {
  Activity,
  BellOff,
  BellRing,
  Gauge,
  Inbox,
  KeyRound,
  ListChecks,
  type LucideIcon,
  Plug,
  ScrollText,
  Send,
  UserRound,
  Users,
} from 'lucide-react'

export interface PageLink {
  href: string
  label: string
  icon: LucideIcon
  /** Pressed after g. */
  key: string
  /** Other paths that belong to it. */
  also?: string
  forAdmins?: true
}

export const WATCH_PAGES: PageLink[] = [
  { href: '/', label: 'Overview', icon: Activity, key: 'o', also: '/flows' },
  { href: '/alerts', label: 'Alerts', icon: BellRing, key: 'a', also: '/incidents' },
  { href: '/dlqs', label: 'Dead letters', icon: Inbox, key: 'd', also: '/jobs' },
  { href: '/capacity', label: 'Capacity', icon: Gauge, key: 'c' },
]

export const SETUP_PAGES: PageLink[] = [
  { href: '/rules', label: 'Rules', icon: ListChecks, key: 'r' },
  { href: '/channels', label: 'Channels', icon: Send, key: 'n' },
  { href: '/sources', label: 'Sources', icon: Plug, key: 's' },
]

export const ACCESS_PAGES: PageLink[] = [
  { href: '/people', label: 'People', icon: Users, key: 'p', forAdmins: true },
  { href: '/tokens', label: 'API tokens', icon: KeyRound, key: 't' },
  { href: '/audit', label: 'Audit log', icon: ScrollText, key: 'l', forAdmins: true },
  { href: '/account', label: 'Your account', icon: UserRound, key: 'y' },
]

/** What the palette offers wherever one is, and to whom. */
export const ACTIONS = [
  { href: '/rules?new=1', label: 'New SLA rule', icon: ListChecks, role: 'operator' },
  { href: '/rules?view=suggestions', label: 'Suggest SLA rules', icon: ListChecks, role: 'viewer' },
  { href: '/alerts?view=silences', label: 'Silences: see, start or end one', icon: BellOff, role: 'viewer' },
  { href: '/dlqs?view=find', label: 'Find a dead letter by its id', icon: Inbox, role: 'operator' },
  { href: '/channels?new=1', label: 'New channel', icon: Send, role: 'admin' },
  { href: '/sources/new', label: 'Connect a source', icon: Plug, role: 'admin' },
] as const

export const PAGES = [...WATCH_PAGES, ...SETUP_PAGES, ...ACCESS_PAGES]
