import { rabbitmq } from '../../support/brokers.ts'
import { manage } from '../../support/rabbitmq.ts'
import { deadLetterPromises } from '../../support/rabbitmq-dead-letters.ts'

const { rabbitmq_version: version } = await manage(rabbitmq(), 'GET', ['overview'])

// Five more than a default quorum queue would survive in place.
deadLetterPromises(rabbitmq, version, 25)
