import { z } from 'zod'
import packageJson from '../../package.json' with { type: 'json' }
import type { Service } from '../services/service.ts'
import { problemView } from './problem.ts'

type Schema = z.core.JSONSchema.JSONSchema

function schemaOf(type: z.ZodType, io: 'input' | 'output'): Schema {
  const { $schema, ...schema } = z.toJSONSchema(type, { io, unrepresentable: 'any' })
  return schema
}

/** Generated clients name their methods by this: `GET /flows/{id}/history` is `getFlowsByIdHistory`. */
function operationId(method: string, path: string): string {
  return (
    method.toLowerCase() + path.replaceAll('{', 'by-').replace(/\W+(\w?)/g, (_, first: string) => first.toUpperCase())
  )
}

function contentOf(output: z.ZodType): object {
  const { mediaTypes } = (output.meta() ?? {}) as { mediaTypes?: string[] }
  if (mediaTypes) return Object.fromEntries(mediaTypes.map((type) => [type, {}]))
  return { 'application/json': { schema: schemaOf(output, 'output') } }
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
    operationId: operationId(method, path),
    tags: [path.split('/')[1]],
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
    ...(hasBody && {
      requestBody: { required: body.required.length > 0, content: { 'application/json': { schema: body } } },
    }),
    responses: {
      [service.status ?? 200]: {
        description: 'Done',
        content: contentOf(service.output),
      },
      default: { $ref: '#/components/responses/problem' },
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
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: {
        problem: {
          description: 'An error, as in RFC 9457',
          content: { 'application/problem+json': { schema: schemaOf(problemView, 'output') } },
        },
      },
    },
    security: [{ token: [] }],
    paths,
  }
}
