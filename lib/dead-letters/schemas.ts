import type { Root, Type } from 'protobufjs'
import type { Header } from './message.ts'

/** A key or body in a schema registry's wire format. A leading zero does not prove that: only decoding does. */
export interface Framed {
  /** Where the registry has its schema, under /schemas. */
  path: string
  name: string
  rest: Buffer
}

/** The schema's id stands before the data, or alone in the header `__key_schema_id` or `__value_schema_id`. */
export function framed(bytes: Buffer | null, headers: Header[], part: 'key' | 'value'): Framed | null {
  const inHeader = headers.findLast(({ name }) => name.length <= 17 && name.toString() === `__${part}_schema_id`)?.value
  const whole = bytes && inHeader ? Buffer.concat([inHeader, bytes]) : bytes
  if (whole?.[0] === 0 && whole.length >= 5) {
    const id = whole.readUInt32BE(1)
    return { path: `ids/${id}`, name: `schema ${id}`, rest: whole.subarray(5) }
  }
  if (whole?.[0] !== 1 || whole.length < 17) return null
  const guid = whole.toString('hex', 1, 17).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
  return { path: `guids/${guid}`, name: `schema ${guid}`, rest: whole.subarray(17) }
}

export interface Schema {
  type: string
  text: string
  /** The texts of the schemas that it refers to, each after those that it needs. */
  references: string[]
}

/** Gives JSON text with every digit, and throws if the bytes do not fit the schema. */
export interface Decoder {
  format: string
  decode(rest: Buffer): string
}

/** The libraries load on first use, since most installs have no registry. */
export async function compile(schema: Schema): Promise<Decoder> {
  if (schema.type === 'AVRO')
    return { format: 'Avro', decode: await (await import('./schemas-avro.ts')).avroDecoder(schema) }
  if (schema.type === 'PROTOBUF') return { format: 'Protobuf', decode: await protobufDecoder(schema) }
  if (schema.type === 'JSON')
    return { format: 'JSON Schema', decode: (rest) => new TextDecoder('utf8', { fatal: true }).decode(rest) }
  throw new Error(`Schemas of type ${schema.type} are not supported`)
}

async function protobufDecoder({ text, references }: Schema): Promise<Decoder['decode']> {
  const { default: protobuf } = await import('protobufjs')
  const root = new protobuf.Root()
  const typesIn = (parent: Root | Type): Type[] => parent.nestedArray.filter((child) => child instanceof protobuf.Type)
  const parse = (source: string): string | undefined => {
    const parsed = protobuf.parse(source, root, { keepCase: true })
    for (const file of parsed.imports ?? []) {
      if (!added.has(file)) root.addJSON(protobuf.common.get(file)?.nested ?? {})
      added.add(file)
    }
    return parsed.package
  }
  const added = new Set<string>()
  const packageName = parse(text)
  // Before the references are added, since indexes count only this file's messages.
  const own = typesIn(packageName ? (root.lookup(packageName) as Root) : root)
  references.forEach(parse)
  root.resolveAll()

  return (rest) => {
    const reader = protobuf.Reader.create(rest)
    // A path to the message within its file. An empty one means the first.
    const depth = reader.sint32()
    let type = own[depth === 0 ? 0 : reader.sint32()]
    for (let level = 1; type && level < depth; level++) type = typesIn(type)[reader.sint32()]
    if (!type) throw new Error('it names a message that the schema does not have')
    return JSON.stringify(
      type.toObject(type.decode(reader), { longs: String, enums: String, bytes: String, json: true }),
    )
  }
}
