import { expect, test } from 'vitest'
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
