import { expect, test } from 'vitest'
import { readSettings } from '../../../lib/store/settings.ts'
import { startInProcess, tempDir } from '../../support/lagwise.ts'

const source = (name: string, port = 1) => ({ name, kafka: { brokers: [`127.0.0.1:${port}`] } })

async function withConfig<T>(
  dataDir: string,
  sources: object[],
  use: (lagwise: Awaited<ReturnType<typeof startInProcess>>) => Promise<T>,
) {
  const lagwise = await startInProcess({ config: { sources }, dataDir, worker: false })
  try {
    return await use(lagwise)
  } finally {
    await lagwise.stop()
  }
}

const listed = (dataDir: string, sources: object[]) =>
  withConfig(dataDir, sources, async ({ api }) =>
    (await api('GET /sources', {})).items.map(({ name, origin }) => `${name}:${origin}`),
  )

test('what the file declares is read-only, and goes with the file; what the browser made stays', async () => {
  const dataDir = tempDir()
  await withConfig(dataDir, [source('filed')], async ({ api }) => {
    await api('POST /sources', source('typed'))
    await expect(api('POST /sources', source('filed'))).rejects.toThrow('already a source')
    await expect(api('PUT /sources/{name}', source('filed', 2))).rejects.toThrow('comes from the config file')
    await expect(api('DELETE /sources/{name}', { name: 'filed' })).rejects.toThrow('comes from the config file')
  })
  expect(await listed(dataDir, [source('other')])).toEqual(['other:file', 'typed:browser'])
})

test('the file takes over an identical source, but never overwrites a different one', async () => {
  const dataDir = tempDir()
  await withConfig(dataDir, [], ({ api }) => api('POST /sources', source('events')))
  await expect(listed(dataDir, [source('new'), source('events', 2)])).rejects.toThrow(
    /lagwise.yaml:\d+: sources\[1\].name: A different/,
  )
  expect(await listed(dataDir, [])).toEqual(['events:browser'])
  expect(await listed(dataDir, [source('events')])).toEqual(['events:file'])
})

test('a start with no file keeps what the last one declared, until a file holds nothing', async () => {
  const dataDir = tempDir()
  async function withNoFile() {
    const lagwise = await startInProcess({ config: null, dataDir, worker: false })
    const { sources, pollIntervalSeconds } = await lagwise.api('GET /summary', {})
    const { publicUrl } = await readSettings(lagwise.store.db)
    await lagwise.stop()
    return [sources.map(({ name }) => name), pollIntervalSeconds, publicUrl === lagwise.url]
  }
  expect(await withNoFile()).toEqual([[], 10, true])
  await listed(dataDir, [source('filed')])
  expect(await withNoFile()).toEqual([['filed'], 1, false])
  await (await startInProcess({ config: '{}', dataDir, worker: false })).stop()
  expect(await withNoFile()).toEqual([[], 10, true])
})

test('the audit log says what a change changed, and shows no secret', async () => {
  const dataDir = tempDir()
  const version = (name: string, password: string, readOnly?: boolean) => {
    const sasl = { mechanism: 'plain', username: 'lagwise', password } as const
    return { name, readOnly, kafka: { ...source(name).kafka, sasl } }
  }
  await withConfig(dataDir, [version('filed', 'old', true)], ({ api }) =>
    api('POST /sources', version('typed', 'old', true)),
  )
  const { items } = await withConfig(dataDir, [version('filed', 'new')], async ({ api }) => {
    await api('PUT /sources/{name}', version('typed', 'new'))
    return api('GET /audit', { action: 'source.update' })
  })
  const detail = { changed: ['kafka.sasl.password', 'readOnly from true to unset'] }
  expect(items).toMatchObject([
    { subject: 'typed', detail },
    { subject: 'filed', detail },
  ])
})
