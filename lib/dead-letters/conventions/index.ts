import { celery } from './celery.ts'
import type { Convention } from './convention.ts'
import { dramatiq } from './dramatiq.ts'
import { easyNetQ } from './easynetq.ts'
import { kafkaConnect } from './kafka-connect.ts'
import { kafkaStreams } from './kafka-streams.ts'
import { karafka } from './karafka.ts'
import { lagwiseSkip } from './lagwise-skip.ts'
import { massTransit } from './masstransit.ts'
import { nServiceBus } from './nservicebus.ts'
import { rebus } from './rebus.ts'
import { shareGroups } from './share-groups.ts'
import { smallrye, smallryeDelayedRetry } from './smallrye.ts'
import { springAmqp } from './spring-amqp.ts'
import { springCloudStream } from './spring-cloud-stream.ts'
import { springKafka, springRetryTopics } from './spring-kafka.ts'
import { symfony, symfonySerialized } from './symfony.ts'
import { watermill } from './watermill.ts'
import { wolverine } from './wolverine.ts'
import { xDeath } from './x-death.ts'

/** Where an AMQP message follows several, the earlier one is believed. The broker knows least, so it comes last. */
export const CONVENTIONS: Convention[] = [
  lagwiseSkip,
  springRetryTopics,
  springKafka,
  springCloudStream,
  kafkaConnect,
  kafkaStreams,
  shareGroups,
  smallryeDelayedRetry,
  smallrye,
  watermill,
  wolverine,
  karafka,
  massTransit,
  nServiceBus,
  rebus,
  easyNetQ,
  symfony,
  symfonySerialized,
  springAmqp,
  celery,
  dramatiq,
  xDeath,
]
