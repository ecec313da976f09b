import { globSync, readFileSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import type { Role } from '../../../lib/access/grants.ts'
import { routes } from '../../../lib/api/routes.ts'
import type { Grant } from '../../../lib/config/access.ts'
import { holding } from '../../support/access.ts'
import { startInProcess } from '../../support/lagwise.ts'

/**
 * Who may call what: a new route needs a line here. Under `any`, a grant that is limited by source or name will do,
 * and the service must keep to it (see limits.test.ts); under `whole`, it will not.
 */
const NEEDS: Record<Role, { any: string; whole: string }> = {
  viewer: {
    any: `
      GET /metrics
      GET /summary
      GET /sources
      GET /flows
      GET /flows/{id}
      GET /flows/{id}/history
      GET /flows/{id}/changes
      GET /flows/{id}/skips
      GET /flows/{id}/replicas
      GET /replicas
      GET /flow-tallies
      GET /capacity
      GET /samples
      GET /alerts
      GET /alerts/{id}
      GET /incidents/{id}
      GET /incidents/{id}/history
      GET /alerting
      GET /silences
      POST /silence-previews
      GET /rules
      GET /rules/{name}
      POST /rule-previews
      POST /rule-backtests
      GET /rule-suggestions
      GET /channels
      GET /channel-kinds
      GET /dlq-marks
      GET /dlqs
      GET /dlqs/{id}
      GET /dlqs/{id}/jobs
      GET /jobs/{id}
      GET /account
      GET /tokens
      POST /tokens
      DELETE /tokens/{id}`,
    whole: `
      POST /rule-exports
      GET /channels/{name}/deliveries`,
  },
  operator: {
    any: `
      POST /sources/{name}/tests
      PUT /flows/{id}/retired
      DELETE /flows/{id}/retired
      GET /flows/{id}/partitions/{partition}/records
      POST /flows/{id}/skips
      PUT /alerts/{id}/acknowledged
      DELETE /alerts/{id}/acknowledged
      POST /acknowledgements
      POST /silences
      DELETE /silences/{id}
      POST /dlqs/{id}/scans
      GET /dlqs/{id}/causes
      GET /dlqs/{id}/messages
      GET /dlqs/{id}/messages/{messageId}
      POST /dlqs/{id}/messages/{messageId}/unmask
      POST /dlqs/{id}/redrives
      POST /dlqs/{id}/discards
      GET /dlqs/{id}/export
      GET /dead-letters
      GET /jobs/{id}/outcomes
      GET /jobs/{id}/edit
      POST /jobs/{id}/start
      POST /jobs/{id}/pause
      POST /jobs/{id}/resume
      POST /jobs/{id}/cancel
      POST /jobs/{id}/restores`,
    whole: `
      POST /dlq-marks
      DELETE /dlq-marks/{id}`,
  },
  admin: {
    any: '',
    whole: `
      POST /sources
      PUT /sources/{name}
      DELETE /sources/{name}
      POST /source-tests
      PUT /alerting
      POST /rules
      PUT /rules/{name}
      DELETE /rules/{name}
      POST /rule-batches
      POST /channels
      PUT /channels/{name}
      DELETE /channels/{name}
      POST /channels/{name}/tests
      DELETE /jobs/{id}/archive
      GET /users
      POST /users
      PUT /users/{id}
      DELETE /users/{id}
      POST /users/{id}/links
      GET /audit
      GET /audit-choices`,
  },
}

const lines = (...texts: string[]) => texts.flatMap((text) => text.match(/\S+ \S+/g) ?? [])
const { viewer, operator, admin } = NEEDS
const ALL = [...Object.keys(routes), 'GET /metrics'].sort()

const lagwise = await startInProcess({ worker: false })
afterAll(() => lagwise.stop())

test('every route has its line', () => {
  expect(lines(...Object.values(NEEDS).flatMap(Object.values)).sort()).toEqual(ALL)
})

const match = { source: 'mine' }

test.each<[string, Grant[], string[]]>([
  ['a viewer', [{ role: 'viewer' }], lines(viewer.any, viewer.whole)],
  ['an operator', [{ role: 'operator' }], lines(viewer.any, viewer.whole, operator.any, operator.whole)],
  ['an admin', [{ role: 'admin' }], ALL],
  ['a limited viewer', [{ role: 'viewer', match }], lines(viewer.any)],
  ['a limited operator', [{ role: 'operator', match, unmask: true }], lines(viewer.any, operator.any, admin.any)],
  [
    'a viewer of all who operates some',
    [{ role: 'viewer' }, { role: 'operator', match }],
    lines(viewer.any, viewer.whole, operator.any),
  ],
])('%s gets into their routes and no others', async (_, grants, expected) => {
  const { token } = await holding(lagwise, ...grants)
  const admitted: string[] = []
  for (const route of ALL) {
    const [method, template] = route.split(' ') as [string, string]
    const path = template === '/metrics' ? template : `/api/v1${template.replace(/\{\w+\}/g, 'mine')}`
    const response = await fetch(lagwise.url + path, { method, headers: { authorization: `Bearer ${token}` } })
    await response.body?.cancel()
    // Past the gate, it is answered, or found to name nothing or to lack its input.
    expect([200, 400, 403, 404], route).toContain(response.status)
    if (response.status !== 403) admitted.push(route)
  }
  expect(admitted).toEqual(expected.toSorted())
})

test('pages have no server action or route handler, which would be a way round the services', () => {
  const files = globSync('app/**/*.{ts,tsx}')
  expect(files.length).toBeGreaterThan(10)
  expect(
    files.filter((file) => /route\.tsx?$/.test(file) || /['"]use server['"]/.test(readFileSync(file, 'utf8'))),
  ).toEqual([])
})
