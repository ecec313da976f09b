import { Ajv2020 } from 'ajv/dist/2020.js'
import { openApi } from '../../lib/api/openapi.ts'
import { routes } from '../../lib/api/routes.ts'
import type { Api } from './lagwise.ts'

const ajv = new Ajv2020({ strict: false, validateFormats: false })
const { paths, components } = JSON.parse(JSON.stringify(openApi(routes)))

function conform(route: string, schema: object, reply: unknown) {
  if (!ajv.validate(schema, reply))
    throw new Error(`${route} differs from the OpenAPI document: ${JSON.stringify(ajv.errors)}`)
}

/** Fails any call whose reply, or refusal, is not as the OpenAPI document says. An undocumented field is a fault. */
export function documented(api: Api): Api {
  return async (route, input) => {
    const [method, path] = route.split(' ') as [string, string]
    const [success] = Object.values<any>(paths[`/api/v1${path}`][method.toLowerCase()].responses)
    const reply = await api(route, input).catch((error) => {
      if (error.problem)
        conform(route, components.responses.problem.content['application/problem+json'].schema, error.problem)
      throw error
    })
    conform(route, success.content['application/json'].schema, reply)
    return reply
  }
}
