import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { freePort } from '../../../dev/brokers/ports.ts'
import { startDaemon } from '../../../dev/brokers/processes.ts'
import { dlqDriver, kafkaStage, springRecord } from '../../support/dead-letters.ts'
import { startInProcess, tempDir } from '../../support/lagwise.ts'
import { fromMaven } from '../../support/maven.ts'
import { bytes, hex } from '../../support/rabbitmq-wire.ts'

const VERSION = '2.3.1.Final'

/** Apicurio Registry, in memory. Gives the address of its Confluent-compatible API. */
async function startApicurio() {
  const home = await fromMaven(`apicurio-${VERSION}`, [`io.apicurio:apicurio-registry-app:${VERSION}:tar.gz:all`], true)
  const port = await freePort()
  const listening = ['-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`]
  const jar = join(home, `apicurio-registry-app-${VERSION}-runner.jar`)
  const daemon = startDaemon(
    'java',
    ['-Xmx400m', '-XX:TieredStopAtLevel=1', ...listening, '-jar', jar],
    join(tempDir(), 'log'),
  )
  onTestFinished(() => daemon.end('SIGKILL'))
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`
  await daemon.waitUntil(() =>
    fetch(`${url}/subjects`).then(
      ({ ok }) => ok,
      () => false,
    ),
  )
  return url
}

const record = (name: string, fields: Record<string, string>) =>
  JSON.stringify({
    type: 'record',
    name,
    fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
  })

test('Avro, Protobuf and JSON Schema are shown, searched and masked through Apicurio, and re-driven as they were', async () => {
  const url = await startApicurio()
  /** Gives the five bytes that name the schema. */
  async function register(
    subject: string,
    schemaType: string,
    schema: string,
    refers?: [name: string, subject: string],
  ) {
    const references = refers ? [{ name: refers[0], subject: refers[1], version: 1 }] : []
    const response = await fetch(`${url}/subjects/${subject}/versions`, {
      method: 'POST',
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
      body: JSON.stringify({ schemaType, schema, references }),
    })
    if (!response.ok) throw new Error(await response.text())
    return hex((await response.json()).id.toString(16).padStart(10, '0'))
  }
  await register('money-avro', 'AVRO', record('Money', { cents: 'int' }))
  await register('money-proto', 'PROTOBUF', 'syntax = "proto3"; package shop; message Money { int32 cents = 1; }')
  const order =
    'syntax = "proto3"; package shop; import "money.proto"; message Order { int64 id = 1; Money price = 2; string email = 3; }'
  const avro = await register('avro', 'AVRO', record('Order', { id: 'long', price: 'Money', email: 'string' }), [
    'Money',
    'money-avro',
  ])
  const protobuf = await register('proto', 'PROTOBUF', order, ['money.proto', 'money-proto'])
  const json = await register('json', 'JSON', '{"$schema":"http://json-schema.org/draft-07/schema#","type":"object"}')
  const values = [
    bytes(avro, hex('8280808080808020 0a 0c'), 'sesame'),
    bytes(protobuf, hex('00 088180808080808010 12020805 1a06'), 'sesame'),
    bytes(json, '{"id":9007199254740993,"price":{"cents":5},"email":"sesame"}'),
    bytes(avro, hex('82')),
    hex('00 0000ffff 00'),
  ]

  const stage = await kafkaStage()
  const lagwise = await startInProcess({
    config: { sources: [stage.source({ schemaRegistry: { url }, mask: ['email'] })] },
  })
  onTestFinished(() => lagwise.stop().then(stage.close))
  const { topic, dlq: name } = await stage.topicWithDlq()
  await stage.send(
    name,
    values.map((value, n) => springRecord(topic, 2 * n, { value })),
  )
  const dlq = dlqDriver(lagwise.api, name)
  await dlq.scan()

  const masked = (id: string) => `{"id":${id},"price":{"cents":5},"email":"******"}`
  expect((await dlq.messages()).items.map(({ body }) => body)).toMatchObject([
    { text: masked('9007199254740993'), note: expect.stringContaining('Decoded from Avro') },
    { text: masked('"9007199254740993"'), note: expect.stringContaining('Decoded from Protobuf') },
    { text: masked('9007199254740993'), note: expect.stringContaining('Decoded from JSON Schema') },
    { format: 'hex', note: expect.stringContaining('Not valid Avro') },
    { format: 'hex', note: expect.stringContaining('the registry does not have it') },
  ])
  expect((await dlq.messages({ field: 'id=9007199254740993' })).total).toBe(3)
  expect((await dlq.messages({ q: 'sesame' })).total).toBe(0)
  await dlq.redrive({ select: { all: true } })
  expect((await stage.read(topic)).map(({ value }) => value)).toEqual(values)
})
