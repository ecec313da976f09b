'use client'

import { createContext, type ReactNode, use, useEffect, useState } from 'react'

const Now = createContext(0)

/** Counts on from the server's latest time, so that a laptop with a wrong clock still shows true ages. */
export function Clock({ serverNowMs, children }: { serverNowMs: number; children: ReactNode }): ReactNode {
  const [tickMs, setTickMs] = useState(serverNowMs)
  useEffect(() => {
    const skewMs = serverNowMs - Date.now()
    const timer = setInterval(() => setTickMs(Date.now() + skewMs), 1000)
    return () => clearInterval(timer)
  }, [serverNowMs])
  return <Now value={Math.max(tickMs, serverNowMs)}>{children}</Now>
}

/** Renders again each second: call it in the smallest component that needs it. */
export function useNowMs(): number {
  return use(Now)
}
