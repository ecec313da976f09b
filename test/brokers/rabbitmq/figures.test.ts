import { rabbitmq } from '../../support/brokers.ts'
import { figurePromises } from '../../support/rabbitmq-figures.ts'

figurePromises(rabbitmq)
