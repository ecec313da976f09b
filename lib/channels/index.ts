import { alertmanager } from './alertmanager.ts'
import { email } from './email.ts'
import { pagerduty } from './pagerduty.ts'
import { slack } from './slack.ts'
import { teams } from './teams.ts'
import { webhook } from './webhook.ts'

/** Every kind of channel, by its key in the config. The schema, the forms and the worker all follow from this. */
export const DRIVERS = {
  webhook,
  slack,
  teams,
  pagerduty,
  email,
  alertmanager,
}
