import type { Broker, BrokerKind, Check, OpenOptions } from '../broker.ts'
import type { DeadLetterAccess } from '../dead-letter-access.ts'
import { testConnection } from './connection-test.ts'
import { openManagement } from './management.ts'
import { poller } from './poll.ts'
import { redriveQueue } from './redrive.ts'
import { scanQueue } from './scan.ts'
import type { Cluster } from './session.ts'
import { type RabbitmqSettings, rabbitmqSettings, withoutSecrets } from './settings.ts'
import { describeQueue, queuesBound, surveyQueue } from './survey.ts'
import { sendMessages } from './targets.ts'

export const rabbitmq: BrokerKind<RabbitmqSettings> = {
  settings: rabbitmqSettings,
  withoutSecrets,
  open(settings: RabbitmqSettings, options: OpenOptions): Broker {
    const api = openManagement(settings)
    return {
      poll: poller(api, options),
      test: (signal: AbortSignal): Promise<Check[]> => testConnection(api, settings, options, signal),
      deadLetters: deadLetterAccess({ api, settings, holding: new Map() }),
      close: api.close,
    }
  },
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
