import { expect, onTestFinished, test } from 'vitest'
import { startInProcess } from '../../support/lagwise.ts'

test('a walk through the audit log repeats no row while more are added, and a number still asks for a position', async () => {
  const { api, stop } = await startInProcess({ worker: false })
  onTestFinished(stop)
  const addRule = (name: string) => api('POST /rules', { name, match: { group: name }, sla: '5m' })
  for (const name of ['a', 'b', 'c', 'd', 'e']) await addRule(name)
  const query = { action: 'rule.create', limit: 2 }

  const walked = []
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await api('GET /audit', { ...query, cursor })
    walked.push(...page.items.map(({ subject }) => subject))
    expect(page.total).toBe(5)
    cursor = page.nextCursor
    await addRule(`after-${walked.length}`)
  }
  expect(walked).toEqual(['e', 'd', 'c', 'b', 'a'])

  const numbered = await api('GET /audit', { ...query, cursor: '2' })
  expect(numbered).toMatchObject({ items: [{ subject: 'after-2' }, { subject: 'e' }], total: 8, nextCursor: '4' })
})
