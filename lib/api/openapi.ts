import { z } from 'zod'
import packageJson from '../../package.json' with { type: 'json' }
import type { Service } from '../services/service.ts'

type Schema = z.core.JSONSchema.JSONSchema

const PROBLEM: Schema = {
  type: 'object',
  description: 'RFC 9457',
  properties: {
    title: { type: 'string' },
    status: { type: 'integer' },
    code: { type: 'string' },
    detail: { type: 'string' },
  },
}

function schemaOf(type: z.ZodType, io: 'input' | 'output'): Schema {
  const { $schema, ...schema } = z.toJSONSchema(type, { io, unrepresentable: 'any' })
  return schema
}

function operation(method: string, path: string, service: Service): object {
  const { properties = {}, required = [], ...input } = schemaOf(service.input, 'input')
  const inPath = (name: string): boolean => path.includes(`{${name}}`)
  const hasBody = method === 'POST' || method === 'PUT'
  const fields = Object.entries(properties)
  const body = {
    ...input,
    properties: Object.fromEntries(fields.filter(([name]) => !inPath(name))),
    required: required.filter((name) => !inPath(name)),
  }
  return {
    summary: service.summary,
    description: `Needs the ${service.role} role${service.honoursLimits ? '' : ', with no limit on sources or names'}.`,
    parameters: fields
      .filter(([name]) => inPath(name) || !hasBody)
      .map(([name, schema]) => ({
        name,
        in: inPath(name) ? 'path' : 'query',
        required: inPath(name) || required.includes(name),
        schema,
      })),
    ...(hasBody && { requestBody: { content: { 'application/json': { schema: body } } } }),
    responses: {
      [service.status ?? 200]: {
        description: 'Done',
        content: { 'application/json': { schema: schemaOf(service.output, 'output') } },
      },
      default: { description: 'An error', content: { 'application/problem+json': { schema: PROBLEM } } },
    },
  }
}

export function openApi(routes: Record<string, Service>): object {
  const paths: Record<string, Record<string, object>> = {}
  for (const [route, service] of Object.entries(routes)) {
    const [method = '', path = ''] = route.split(' ')
    paths[`/api/v1${path}`] = { ...paths[`/api/v1${path}`], [method.toLowerCase()]: operation(method, path, service) }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Lagwise', version: packageJson.version },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    security: [{ token: [] }],
    paths,
  }
}
