import { acknowledgeAlert, acknowledgeAlerts, unacknowledgeAlert } from '../services/alerts/acknowledge.ts'
import { getAlerting, updateAlerting } from '../services/alerts/alerting.ts'
import { getAlert, listAlerts } from '../services/alerts/list.ts'
import { listAudit, listAuditChoices } from '../services/audit/list.ts'
import { createChannel, deleteChannel, updateChannel } from '../services/channels/change.ts'
import { listChannelKinds } from '../services/channels/kinds.ts'
import { listChannelDeliveries, listChannels } from '../services/channels/list.ts'
import { testChannel } from '../services/channels/test.ts'
import { listCauses } from '../services/dlqs/causes.ts'
import { previewDiscard } from '../services/dlqs/discard.ts'
import { exportMessages } from '../services/dlqs/export.ts'
import { getDlq, listDlqs } from '../services/dlqs/list.ts'
import { lookUpMessages } from '../services/dlqs/lookup.ts'
import { listDlqMarks, markDlq, unmarkDlq } from '../services/dlqs/mark.ts'
import { getMessage, listMessages, unmaskMessage } from '../services/dlqs/messages.ts'
import { previewRedriveJob } from '../services/dlqs/redrive.ts'
import { scanDlq } from '../services/dlqs/scan.ts'
import { listCapacity } from '../services/flows/capacity.ts'
import { listFlowChanges } from '../services/flows/changes.ts'
import { exportSamples } from '../services/flows/export.ts'
import { getFlow } from '../services/flows/get.ts'
import { getFlowHistory } from '../services/flows/history.ts'
import { listFlows } from '../services/flows/list.ts'
import { restoreFlow, retireFlow } from '../services/flows/retire.ts'
import { listFlowTallies } from '../services/flows/tallies.ts'
import { getIncident, getIncidentHistory } from '../services/incidents/get.ts'
import { deleteDiscardArchive, previewRestore } from '../services/jobs/archive.ts'
import { cancelJob, pauseJob, resumeJob, startJob } from '../services/jobs/control.ts'
import { getJobEdit } from '../services/jobs/edit.ts'
import { getJob, listDlqJobs, listOutcomes } from '../services/jobs/get.ts'
import { backtestRule } from '../services/rules/backtest.ts'
import { createRule, createRules, deleteRule, updateRule } from '../services/rules/change.ts'
import { exportRules } from '../services/rules/export.ts'
import { getRule, listRules } from '../services/rules/list.ts'
import { previewRule } from '../services/rules/preview.ts'
import { suggestRules } from '../services/rules/suggest.ts'
import { getFlowReplicas, getGroupReplicas } from '../services/scaling/replicas.ts'
import type { Service } from '../services/service.ts'
import { getSummary } from '../services/session/summary.ts'
import { createSilence, endSilence } from '../services/silences/change.ts'
import { listSilences, previewSilence } from '../services/silences/list.ts'
import { listSkips } from '../services/skips/list.ts'
import { previewSkipJob } from '../services/skips/preview.ts'
import { listRecordsAtCommit } from '../services/skips/records.ts'
import { createSource, deleteSource, updateSource } from '../services/sources/change.ts'
import { listSources } from '../services/sources/list.ts'
import { testSource, testStoredSource } from '../services/sources/test.ts'
import { makeToken, revokeToken } from '../services/tokens/change.ts'
import { listTokens } from '../services/tokens/list.ts'
import { inviteUser, removeUser, renewUserLink, updateUser } from '../services/users/change.ts'
import { getAccount, listUsers } from '../services/users/list.ts'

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
  'GET /flows/{id}/changes': listFlowChanges,
  'PUT /flows/{id}/retired': retireFlow,
  'DELETE /flows/{id}/retired': restoreFlow,
  'GET /flow-tallies': listFlowTallies,
  'GET /capacity': listCapacity,
  'GET /samples': exportSamples,
  'GET /flows/{id}/replicas': getFlowReplicas,
  'GET /replicas': getGroupReplicas,

  'GET /alerts': listAlerts,
  'GET /alerts/{id}': getAlert,
  'PUT /alerts/{id}/acknowledged': acknowledgeAlert,
  'DELETE /alerts/{id}/acknowledged': unacknowledgeAlert,
  'POST /acknowledgements': acknowledgeAlerts,
  'GET /incidents/{id}': getIncident,
  'GET /incidents/{id}/history': getIncidentHistory,
  'GET /alerting': getAlerting,
  'PUT /alerting': updateAlerting,

  'GET /silences': listSilences,
  'POST /silences': createSilence,
  'DELETE /silences/{id}': endSilence,
  'POST /silence-previews': previewSilence,

  'GET /rules': listRules,
  'POST /rules': createRule,
  'GET /rules/{name}': getRule,
  'PUT /rules/{name}': updateRule,
  'DELETE /rules/{name}': deleteRule,
  'POST /rule-batches': createRules,
  'POST /rule-previews': previewRule,
  'POST /rule-backtests': backtestRule,
  'GET /rule-suggestions': suggestRules,
  'POST /rule-exports': exportRules,

  'GET /channels': listChannels,
  'POST /channels': createChannel,
  'PUT /channels/{name}': updateChannel,
  'DELETE /channels/{name}': deleteChannel,
  'POST /channels/{name}/tests': testChannel,
  'GET /channels/{name}/deliveries': listChannelDeliveries,
  'GET /channel-kinds': listChannelKinds,

  'GET /dlqs': listDlqs,
  'GET /dlqs/{id}': getDlq,
  'POST /dlqs/{id}/scans': scanDlq,
  'GET /dlqs/{id}/causes': listCauses,
  'GET /dlqs/{id}/messages': listMessages,
  'GET /dlqs/{id}/messages/{messageId}': getMessage,
  'POST /dlqs/{id}/messages/{messageId}/unmask': unmaskMessage,
  'POST /dlqs/{id}/redrives': previewRedriveJob,
  'POST /dlqs/{id}/discards': previewDiscard,
  'GET /dlqs/{id}/export': exportMessages,
  'GET /dlqs/{id}/jobs': listDlqJobs,
  'GET /dead-letters': lookUpMessages,
  'GET /dlq-marks': listDlqMarks,
  'POST /dlq-marks': markDlq,
  'DELETE /dlq-marks/{id}': unmarkDlq,

  'GET /flows/{id}/partitions/{partition}/records': listRecordsAtCommit,
  'GET /flows/{id}/skips': listSkips,
  'POST /flows/{id}/skips': previewSkipJob,
  'GET /jobs/{id}': getJob,
  'GET /jobs/{id}/outcomes': listOutcomes,
  'POST /jobs/{id}/start': startJob,
  'POST /jobs/{id}/pause': pauseJob,
  'POST /jobs/{id}/resume': resumeJob,
  'POST /jobs/{id}/cancel': cancelJob,
  'GET /jobs/{id}/edit': getJobEdit,
  'POST /jobs/{id}/restores': previewRestore,
  'DELETE /jobs/{id}/archive': deleteDiscardArchive,

  'GET /account': getAccount,
  'GET /users': listUsers,
  'POST /users': inviteUser,
  'PUT /users/{id}': updateUser,
  'DELETE /users/{id}': removeUser,
  'POST /users/{id}/links': renewUserLink,
  'GET /tokens': listTokens,
  'POST /tokens': makeToken,
  'DELETE /tokens/{id}': revokeToken,
  'GET /audit': listAudit,
  'GET /audit-choices': listAuditChoices,
} satisfies Record<`${'GET' | 'POST' | 'PUT' | 'DELETE'} /${string}`, Service>
