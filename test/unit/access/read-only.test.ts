import { expect, onTestFinished, test } from 'vitest'
import { putDeclared } from '../../../lib/store/declarations.ts'
import { honourReadOnly } from '../../../lib/worker/jobs/read-only.ts'
import { tempStore } from '../../support/lagwise.ts'

test.each([false, true])(
  'consent to rotate a deep queue reaches only a writable broker (readOnly: %s)',
  async (readOnly) => {
    const store = await tempStore()
    onTestFinished(() => store.close())
    await putDeclared(store, 'source', { name: 'tasks', readOnly, origin: 'browser' }, 0)
    const consents: boolean[] = []
    const access: any = {
      survey: async () => ({ mode: 'in-place' }),
      scan: async (_: unknown, { allowRotation }: any) => consents.push(allowRotation),
    }
    await honourReadOnly(access, store, 'tasks').scan({ vhost: '/', queue: 'orders.dlq' }, {
      allowRotation: true,
    } as any)
    expect(consents).toEqual([!readOnly])
  },
)
