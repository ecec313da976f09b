import { plannedDlqRoutes } from '../services/dlqs/planned.ts'
import { getFlow } from '../services/flows/get.ts'
import { getFlowHistory } from '../services/flows/history.ts'
import { listFlows } from '../services/flows/list.ts'
import { restoreFlow, retireFlow } from '../services/flows/retire.ts'
import type { Service } from '../services/service.ts'
import { getSummary } from '../services/session/summary.ts'
import { createSource, deleteSource, updateSource } from '../services/sources/change.ts'
import { listSources } from '../services/sources/list.ts'
import { testSource, testStoredSource } from '../services/sources/test.ts'

/** Everything under /api/v1. The handler, the OpenAPI document and the client's types are all made from this. */
export const routes = {
  'GET /summary': getSummary,

  'GET /sources': listSources,
  'POST /sources': createSource,
  'PUT /sources/{name}': updateSource,
  'DELETE /sources/{name}': deleteSource,
  'POST /sources/{name}/tests': testStoredSource,
  'POST /source-tests': testSource,

  'GET /flows': listFlows,
  'GET /flows/{id}': getFlow,
  'GET /flows/{id}/history': getFlowHistory,
  'PUT /flows/{id}/retired': retireFlow,
  'DELETE /flows/{id}/retired': restoreFlow,

  ...plannedDlqRoutes,
} satisfies Record<`${'GET' | 'POST' | 'PUT' | 'DELETE'} /${string}`, Service>
