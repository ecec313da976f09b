import type { DlqAddress, Target } from '../../dead-letters/message.ts'
import type { Broker, BrokerKind, Check, OpenOptions } from '../broker.ts'
import type {
  DeadLetterAccess,
  Redrive,
  RedriveEnd,
  Scan,
  ScanEnd,
  Survey,
  TargetFacts,
} from '../dead-letter-access.ts'
import { testConnection } from './connection-test.ts'
import { roomIn } from './definition.ts'
import { openManagement } from './management.ts'
import { type Cluster, planReading, queueAddress } from './pass.ts'
import { poller } from './poll.ts'
import { fetchQueueFacts } from './queue-facts.ts'
import { ASSUMED_MESSAGE_BYTES } from './reading-plan.ts'
import { redriveQueue } from './redrive.ts'
import { scanQueue } from './scan.ts'
import { type RabbitmqSettings, rabbitmqSettings, withoutSecrets } from './settings.ts'

export const rabbitmq: BrokerKind<RabbitmqSettings> = {
  settings: rabbitmqSettings,
  withoutSecrets,
  open(settings: RabbitmqSettings, options: OpenOptions): Broker {
    const api = openManagement(settings)
    return {
      poll: poller(api, options),
      test: (signal: AbortSignal): Promise<Check[]> => testConnection(api, settings, signal),
      deadLetters: deadLetterAccess({ api, settings }),
      close: api.close,
    }
  },
}

function deadLetterAccess(cluster: Cluster): DeadLetterAccess {
  return {
    async survey(dlq: DlqAddress, signal: AbortSignal): Promise<Survey> {
      const { queue, plan } = await planReading(cluster.api, dlq, signal)
      const { mode, reason, warnings } = plan
      return { mode, reason, warnings, depth: queue.ready + queue.unacked, guarantee: 'at-least-once' }
    },
    async describeTarget(target: Target, signal: AbortSignal): Promise<TargetFacts> {
      const { vhost, queue } = queueAddress(target)
      const facts = await fetchQueueFacts(cluster.api, vhost, queue, signal)
      if (!facts) return { exists: false }
      const { definition, ready, consumers, averageBytes } = facts
      const room = roomIn(definition, ready, averageBytes ?? ASSUMED_MESSAGE_BYTES)
      return { exists: true, partitions: null, compacted: false, consumers, room: room === Infinity ? null : room }
    },
    scan: (dlq: DlqAddress, scan: Scan): Promise<ScanEnd> => scanQueue(cluster, dlq, scan),
    redrive: (dlq: DlqAddress, redrive: Redrive): Promise<RedriveEnd> => redriveQueue(cluster, dlq, redrive),
  }
}
