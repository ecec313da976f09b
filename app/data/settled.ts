'use client'

import { useEffect, useState } from 'react'

/** A value once it has stopped changing, so that typing asks the server one question and not one for each key. */
export function useSettled<Value>(value: Value, delayMs = 200): Value {
  const json = JSON.stringify([value])
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs)
    return () => clearTimeout(timer)
  }, [json, delayMs])
  return settled
}
