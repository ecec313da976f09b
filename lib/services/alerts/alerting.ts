import { z } from 'zod'
import { changesBetween } from '../../access/changes.ts'
import { hostOf } from '../../channels/http.ts'
import { alerting } from '../../config/alerting.ts'
import { UserError } from '../../errors.ts'
import { type DeclaredAlerting, readAlerting, writeAlerting } from '../../store/alerts/routing.ts'
import type { AuditEntry } from '../../store/audit.ts'
import { requireChannels } from '../channels/references.ts'
import { defineService, parseInput } from '../service.ts'
import { type AlertingView, alertingView } from './view.ts'

function present({ origin, notify, repeatEvery, reviewWithin, ownerFrom, heartbeat }: DeclaredAlerting): AlertingView {
  return {
    origin,
    notify: notify ?? null,
    repeatEvery,
    reviewWithin,
    ownerFrom: ownerFrom ?? null,
    heartbeat: heartbeat ? { host: hostOf(heartbeat.url), every: heartbeat.every } : null,
  }
}

export const getAlerting = defineService({
  summary: 'The default route, and the other settings that hold for every alert',
  role: 'viewer',
  honoursLimits: true,
  input: z.object({}),
  output: alertingView,
  run: async ({ store }) => present(await readAlerting(store)),
})

export const updateAlerting = defineService({
  summary: 'Replace those settings. A heartbeat given without its URL keeps the stored one',
  role: 'admin',
  input: alerting.extend({ heartbeat: alerting.shape.heartbeat.unwrap().partial({ url: true }).optional() }),
  output: alertingView,
  run(context, input) {
    const audit: AuditEntry = { action: 'alerting.update', subject: 'alerting' }
    return context.change(audit, async (db) => {
      const sealed = { db, vault: context.store.vault }
      const stored = await readAlerting(sealed)
      if (stored.origin === 'file') {
        throw new UserError('conflict', 'These settings come from the config file. Change them there.')
      }
      await requireChannels(sealed, [input.notify])
      const heartbeat = input.heartbeat && { url: stored.heartbeat?.url, ...input.heartbeat }
      const declared: DeclaredAlerting = { ...parseInput(alerting, { ...input, heartbeat }), origin: 'browser' }
      await writeAlerting(sealed, declared, context.nowMs)
      audit.detail = changesBetween(stored, declared)
      return present(declared)
    })
  },
})
