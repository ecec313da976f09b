import type { Broker, Check, OpenOptions } from '../broker.ts'
import type { DeadLetterAccess } from '../dead-letter-access.ts'
import { openManagement } from './client/management.ts'
import { testConnection } from './connection-test.ts'
import { redriveQueue } from './letters/redrive.ts'
import { scanQueue } from './letters/scan.ts'
import type { Cluster } from './letters/session.ts'
import { describeQueue, queuesBound, surveyQueue } from './letters/survey.ts'
import { sendMessages } from './letters/targets.ts'
import type { RabbitmqSettings } from './settings.ts'
import { poller } from './watch/poll.ts'

export function openRabbitmq(settings: RabbitmqSettings, options: OpenOptions): Broker {
  const api = openManagement(settings)
  return {
    poll: poller(api, options),
    test: (signal: AbortSignal): Promise<Check[]> => testConnection(api, settings, options, signal),
    deadLetters: deadLetterAccess({ api, settings, holding: new Map() }),
    close: api.close,
  }
}

function deadLetterAccess(cluster: Cluster): DeadLetterAccess {
  return {
    survey: surveyQueue.bind(null, cluster),
    describeTarget: describeQueue.bind(null, cluster.api),
    queuesBound: queuesBound.bind(null, cluster.api),
    scan: scanQueue.bind(null, cluster),
    redrive: redriveQueue.bind(null, cluster),
    send: sendMessages.bind(null, cluster),
  }
}
